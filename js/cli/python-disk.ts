// Shows Python the computer's own files, at their own paths.

import { mkdirSync, readdirSync, readFileSync, realpathSync, type Stats, statSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import type { Python } from "dagling/python";
import type { PyodideAPI } from "pyodide";
import { InputError } from "./exit.js";

/** Pyodide has its own. */
const NOT_MOUNTED = ["dev", "lib", "proc"];
/** A real directory inside one of those. */
const SHARED_MEMORY = "/dev/shm";
/** Emscripten's numbers for EACCES and EROFS. */
const [PERMISSION_DENIED, READ_ONLY] = [2, 69];

/** The parts of Emscripten's in-memory file system that a scratch copy is built from. */
interface MemoryNode {
  contents: unknown;
  usedBytes: number;
  mtime: number;
  node_ops: { lookup(parent: MemoryNode, name: string): MemoryNode };
}
interface MemoryFs {
  createNode(parent: MemoryNode, name: string, mode: number, device: number): MemoryNode;
}

/**
 * With `scratch`, Python gets a copy in memory, of which each part is made when first used.
 * Returns the function that mounts the folders afresh.
 */
export function mountDisk({ pyodide, files }: Python, scratch: boolean): () => void {
  const { FS } = pyodide as PyodideAPI;
  const workingFolder = process.cwd();
  const directories = readdirSync("/")
    .filter((name) => !NOT_MOUNTED.includes(name))
    .map((name) => `/${name}`)
    .concat(SHARED_MEMORY)
    .filter((path) => statOf(path)?.isDirectory());
  if (!directories.some((path) => `${workingFolder}/`.startsWith(`${path}/`)))
    throw new InputError(`a Python job cannot see the files in ${workingFolder}; run it elsewhere`);
  const { MEMFS, NODEFS } = FS.filesystems;
  const mount = (path: string): void => {
    const root = FS.mount(
      scratch ? MEMFS : NODEFS,
      scratch ? {} : { root: realpathSync(path) },
      path,
    );
    if (scratch) copyWhenUsed(MEMFS as unknown as MemoryFs, root as unknown as MemoryNode, path);
  };
  FS.chdir("/");
  for (const path of directories) {
    // Nothing is mounted there yet, so this is Pyodide's own /tmp or /home.
    files.remove(path);
    FS.mkdir(path);
    mount(path);
  }
  FS.chdir(workingFolder);
  applyUmask(pyodide as PyodideAPI);

  // What is created outside a mount would exist only in Pyodide's memory.
  const createdDirectories: string[] = [];
  const createNode = FS.mknod;
  FS.mknod = (path: string, mode: number, device: number) => {
    const parent = FS.lookupPath(path, { parent: true }).node;
    if (parent.mount !== FS.lookupPath("/", {}).node.mount || files.stat(path))
      return createNode(path, mode, device);
    const absolutePath = join(FS.getPath(parent), basename(path));
    if (dirname(absolutePath) !== "/" || !FS.isDir(mode)) throw new FS.ErrnoError(READ_ONLY);
    try {
      if (!scratch) mkdirSync(absolutePath, mode);
    } catch {
      throw new FS.ErrnoError(PERMISSION_DENIED);
    }
    const node = createNode(path, mode, device);
    mount(absolutePath);
    createdDirectories.push(absolutePath);
    return node;
  };

  return () => {
    FS.chdir("/");
    for (const path of createdDirectories.splice(0)) {
      FS.unmount(path);
      FS.rmdir(path);
    }
    for (const path of directories) {
      FS.unmount(path);
      mount(path);
    }
    FS.chdir(workingFolder);
  };
}

/** Emscripten stores the mask that `os.umask` sets, but does not apply it to new files. */
function applyUmask(pyodide: PyodideAPI): void {
  const { FS } = pyodide;
  const setUmask: (mask: number) => number = Reflect.get(pyodide, "_module")._umask;
  const applyMask = (mode: number): number => {
    const mask = setUmask(0);
    setUmask(mask);
    return mode & ~mask;
  };
  setUmask(process.umask());
  const { open, mkdir } = FS;
  FS.open = (path: string, flags: string | number, mode = 0o666) =>
    open(path, flags, applyMask(mode));
  FS.mkdir = (path: string, mode = 0o777) => mkdir(path, applyMask(mode));
}

function statOf(path: string): Stats | undefined {
  try {
    return statSync(path);
  } catch {
    return undefined;
  }
}

function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder);
  } catch {
    return [];
  }
}

/** Gives a node its contents when they are first read. */
function whenUsed(node: MemoryNode, fill: () => void): void {
  const empty = node.contents;
  const set = (value: unknown): void =>
    void Object.defineProperty(node, "contents", { value, writable: true });
  const get = (): unknown => {
    set(empty);
    fill();
    return node.contents;
  };
  Object.defineProperty(node, "contents", { get, set, configurable: true });
}

function copyWhenUsed(memory: MemoryFs, folder: MemoryNode, path: string): void {
  whenUsed(folder, () => {
    for (const name of namesIn(path)) {
      const inside = join(path, name);
      const found = statOf(inside);
      if (!found?.isDirectory() && !found?.isFile()) continue;
      const node = memory.createNode(folder, name, found.mode, 0);
      node.mtime = found.mtimeMs;
      if (found.isDirectory()) copyWhenUsed(memory, node, inside);
      else {
        node.usedBytes = found.size;
        whenUsed(node, () => {
          node.contents = new Uint8Array(readFileSync(inside));
        });
      }
    }
  });
  const { lookup } = folder.node_ops;
  folder.node_ops = {
    ...folder.node_ops,
    lookup(parent, name) {
      const children = parent.contents as Record<string, MemoryNode>;
      return Object.hasOwn(children, name) ? (children[name] as MemoryNode) : lookup(parent, name);
    },
  };
}
