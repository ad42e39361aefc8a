import { loadJsonJob } from "./json-job.js";
import { loadModuleJob } from "./module-job.js";
import { serve } from "./serve.js";

serve(() => (request) => (request.language === "json" ? loadJsonJob : loadModuleJob)(request));
