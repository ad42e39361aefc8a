// `dagling/lessons`: what a lesson is, and whether a run meets it. The lab and `dagling grade` share
// it, so it knows neither Node nor the DOM.

export { type CheckResult, checkRun, type LessonRun } from "./check.js";
export {
  type Bounds,
  type Check,
  type Language,
  type Lesson,
  parseLesson,
  parseLessonIndex,
  toLines,
} from "./lesson.js";
export type { MeasureName } from "./measures.js";
