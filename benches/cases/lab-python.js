import { raceLab } from "../harness/lab-run.js";

export default () => raceLab("Python", "count_words.py");
