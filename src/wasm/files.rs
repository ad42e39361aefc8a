//! The rules for text files, over a file interface that JavaScript implements.

use super::convert::{Caught, JsResult, failure, to_js};
use crate::files::{self, Entry, FileResult, Files, InputFormat, ReadOptions, Split};
use js_sys::{Array, Uint8Array};
use std::rc::Rc;
use wasm_bindgen::prelude::*;

#[wasm_bindgen(typescript_custom_section)]
const TYPES: &str = r#"
export interface FileHost {
  absolute(path: string): string;
  /** -1 for a directory. */
  size(path: string): number | undefined;
  list(directory: string): string[];
  read(path: string, start: number, end: number): Uint8Array;
  createDirectory(path: string): void;
  write(path: string, bytes: Uint8Array): void;
  remove(directory: string): void;
}
"#;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(typescript_type = "FileHost")]
    pub type FileHost;
    #[wasm_bindgen(method, catch, js_name = absolute)]
    fn js_absolute(this: &FileHost, path: &str) -> Caught<String>;
    #[wasm_bindgen(method, catch, js_name = size)]
    fn js_size(this: &FileHost, path: &str) -> Caught<Option<f64>>;
    #[wasm_bindgen(method, catch, js_name = list)]
    fn js_list(this: &FileHost, directory: &str) -> Caught<Array>;
    #[wasm_bindgen(method, catch, js_name = read)]
    fn js_read(this: &FileHost, path: &str, start: f64, end: f64) -> Caught<Vec<u8>>;
    #[wasm_bindgen(method, catch, js_name = createDirectory)]
    fn js_create_directory(this: &FileHost, path: &str) -> Caught<()>;
    #[wasm_bindgen(method, catch, js_name = write)]
    fn js_write(this: &FileHost, path: &str, bytes: &JsValue) -> Caught<()>;
    #[wasm_bindgen(method, catch, js_name = remove)]
    fn js_remove(this: &FileHost, directory: &str) -> Caught<()>;
}

impl Files for FileHost {
    fn absolute(&self, path: &str) -> FileResult<String> {
        self.js_absolute(path).map_err(failure)
    }

    fn stat(&self, path: &str) -> FileResult<Option<Entry>> {
        let entry =
            |size| if size < 0.0 { Entry::Directory } else { Entry::File { size: size as u64 } };
        Ok(self.js_size(path).map_err(failure)?.map(entry))
    }

    fn list(&self, directory: &str) -> FileResult<Vec<String>> {
        let (names, mut all) = (self.js_list(directory).map_err(failure)?, Vec::new());
        for index in 0..names.length() {
            all.push(names.get(index).as_string().unwrap_or_default());
        }
        Ok(all)
    }

    fn read(&self, path: &str, start: u64, end: u64) -> FileResult<Vec<u8>> {
        self.js_read(path, start as f64, end as f64).map_err(failure)
    }

    fn create_directory(&self, path: &str) -> FileResult<()> {
        self.js_create_directory(path).map_err(failure)
    }

    fn write(&self, path: &str, bytes: &[u8]) -> FileResult<()> {
        self.js_write(path, &Uint8Array::from(bytes)).map_err(failure)
    }

    fn remove(&self, directory: &str) -> FileResult<()> {
        self.js_remove(directory).map_err(failure)
    }
}

#[wasm_bindgen]
extern "C" {
    /// A split as `planPartitions` returns it.
    #[wasm_bindgen(typescript_type = "{ path: string; start: number; end: number }")]
    pub type JsSplit;
    #[wasm_bindgen(method, getter)]
    fn path(this: &JsSplit) -> String;
    #[wasm_bindgen(method, getter)]
    fn start(this: &JsSplit) -> f64;
    #[wasm_bindgen(method, getter)]
    fn end(this: &JsSplit) -> f64;
}

impl From<&JsSplit> for Split {
    fn from(split: &JsSplit) -> Self {
        Self { path: split.path(), start: split.start() as u64, end: split.end() as u64 }
    }
}

/// Returns the splits of each partition.
#[wasm_bindgen(
    js_name = planPartitions,
    unchecked_return_type = "{ path: string; start: number; end: number }[][]"
)]
pub fn plan_partitions(
    host: &FileHost,
    paths: &str,
    #[wasm_bindgen(unchecked_param_type = "'text' | 'whole-text' | 'binary'")] format: &str,
    min_partitions: u32,
    delimiter: Option<String>,
    recursive: bool,
) -> JsResult {
    let format = match format {
        "text" => InputFormat::Text,
        "whole-text" => InputFormat::WholeText,
        _ => InputFormat::Binary,
    };
    let options = ReadOptions { min_partitions: None, delimiter, recursive };
    Ok(to_js(&files::plan_partitions(host, paths, format, min_partitions, &options)?))
}

/// Reads the records of one split, a block at a time.
#[wasm_bindgen]
pub struct RecordReader(files::RecordReader);

#[wasm_bindgen]
impl RecordReader {
    #[wasm_bindgen(constructor)]
    pub fn new(
        host: FileHost,
        split: &JsSplit,
        delimiter: Option<String>,
        max_bytes: usize,
    ) -> JsResult<Self> {
        let split = split.into();
        Ok(Self(files::RecordReader::new(Rc::new(host), &split, delimiter.as_deref(), max_bytes)?))
    }

    /// Returns records as valid UTF-8, joined by the delimiter or by LF.
    #[wasm_bindgen(js_name = readBlock)]
    pub fn read_block(&mut self) -> JsResult<Option<Vec<u8>>> {
        Ok(self.0.read_block()?.map(String::into_bytes))
    }
}

/// Returns a file's decompressed text as valid UTF-8.
#[wasm_bindgen(js_name = readWholeText)]
pub fn read_whole_text(host: FileHost, split: &JsSplit, max_bytes: usize) -> JsResult<Vec<u8>> {
    Ok(files::read_whole_text(Rc::new(host), &split.into(), max_bytes)?.into_bytes())
}

#[wasm_bindgen(js_name = readBinary)]
pub fn read_binary(host: &FileHost, split: &JsSplit, max_bytes: usize) -> JsResult<Vec<u8>> {
    Ok(files::read_binary(host, &split.into(), max_bytes)?)
}

/// The directory that a job saves its partitions in.
#[wasm_bindgen]
pub struct OutputDirectory {
    host: FileHost,
    directory: files::OutputDirectory,
}

#[wasm_bindgen]
impl OutputDirectory {
    #[wasm_bindgen(constructor)]
    pub fn new(
        host: FileHost,
        path: &str,
        compression: Option<String>,
        overwrite: bool,
    ) -> JsResult<Self> {
        let compression = compression.map(|name| name.parse()).transpose()?;
        let directory = files::OutputDirectory::new(&host, path, compression, overwrite)?;
        Ok(Self { host, directory })
    }

    #[wasm_bindgen(getter)]
    pub fn path(&self) -> String {
        self.directory.path.clone()
    }

    /// Returns `undefined` if the parts are not compressed, so that they need no copy.
    pub fn compress(&self, part: &Uint8Array) -> Option<Vec<u8>> {
        self.directory.compression.map(|format| format.compress(&part.to_vec()))
    }

    /// The parts' bytes stay in JavaScript.
    pub fn save(
        &self,
        #[wasm_bindgen(unchecked_param_type = "Uint8Array[]")] parts: &Array,
    ) -> JsResult<()> {
        let write = |part, path: &str| self.host.js_write(path, &parts.get(part)).map_err(failure);
        Ok(self.directory.save(&self.host, parts.length(), &write)?)
    }

    pub fn discard(&self) {
        self.directory.discard(&self.host);
    }
}
