#!/usr/bin/env node
// The `dagling` command: runs the program, and turns how it ended into an exit code.

import { CommanderError } from "commander";
import { Exit, InputError } from "./exit.js";
import { runProgram } from "./program.js";
import { complain, flush } from "./terminal.js";

async function exitCode(): Promise<Exit> {
  try {
    return await runProgram();
  } catch (error) {
    // The parser has printed its message, or the help that was asked for.
    if (error instanceof CommanderError) return error.exitCode === 0 ? Exit.ok : Exit.badInput;
    if (!(error instanceof InputError)) throw error;
    complain(error.message);
    return Exit.badInput;
  }
}

const code = await exitCode();
const isWritten = await flush();
// Timers and sockets that a job has left open must not keep the command alive.
process.exit(code || (isWritten ? Exit.ok : Exit.failed));
