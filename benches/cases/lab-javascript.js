import { raceLab } from "../harness/lab-run.js";

export default () => raceLab("JavaScript", "count-words.js");
