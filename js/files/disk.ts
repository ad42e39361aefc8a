import { dirname, resolve, sep } from "node:path";
import type { Files } from "./files.js";

/** An import would load its streams, watchers and promises too, and slow every start. */
export const fs = process.getBuiltinModule("node:fs");

/** The computer's own files. A relative path starts at the current directory. */
export const diskFiles: Files = {
  absolute: (path) => resolve(path).replaceAll(sep, "/"),

  stat(path) {
    try {
      const found = fs.statSync(path);
      if (found.isFile() || found.isDirectory())
        return { isDirectory: found.isDirectory(), size: found.size };
    } catch (error) {
      const { code } = error as NodeJS.ErrnoException;
      if (code === "ENOENT" || code === "ENOTDIR") return undefined;
      throw error;
    }
    throw new Error("it is neither a regular file nor a directory");
  },

  list: (directory) => fs.readdirSync(directory),

  read(path, start, end) {
    const file = fs.openSync(path, "r");
    try {
      const bytes = new Uint8Array(Math.max(0, Math.min(end, fs.fstatSync(file).size) - start));
      let filled = 0;
      for (let got = 1; got > 0 && filled < bytes.length; filled += got)
        got = fs.readSync(file, bytes, filled, bytes.length - filled, start + filled);
      return bytes.subarray(0, filled);
    } finally {
      fs.closeSync(file);
    }
  },

  createDirectory(path) {
    fs.mkdirSync(dirname(path), { recursive: true });
    fs.mkdirSync(path);
  },

  write: (path, bytes) => fs.writeFileSync(path, bytes, { flag: "wx" }),

  remove: (directory) => fs.rmSync(directory, { recursive: true }),
};
