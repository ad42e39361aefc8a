// Run files, as `dagling run --history` writes them.
import { type History, loadHistory } from "dagling";
import { loadEngine } from "../sandbox/assets.js";
import { checkFileSize } from "./choose-file.js";

const MOST_MB = 200;

export async function readRunFile(file: File): Promise<History> {
  checkFileSize(file, MOST_MB);
  const [text] = await Promise.all([file.text(), loadEngine()]);
  return loadHistory(text);
}

/**
 * Serializes `history`. The lab samples records by default, for the inspector. They are the user's
 * data, so a file has them only if `includeSamples` is set.
 */
export function serializeRun(history: History, includeSamples: boolean): string {
  const omitSamples = (key: string, value: unknown): unknown =>
    key === "samples" && Array.isArray(value) ? null : value;
  return JSON.stringify(history, includeSamples ? undefined : omitSamples);
}

export async function isRunFile(file: File): Promise<boolean> {
  return /^\s*\{\s*"format":\s*"dagling-run"/.test(await file.slice(0, 100).text());
}
