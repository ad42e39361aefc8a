//! Spark's `toDebugString`, without call sites.

use super::Node;
use super::node::Dependency;
use std::fmt::Write;
use std::rc::Rc;

/// A shared parent is printed each time it is reached, so the text can grow exponentially.
const MAX_BYTES: usize = 1 << 24;

impl Node {
    pub fn debug_string(self: &Rc<Self>) -> String {
        self.show(super::shows::LINEAGE);
        let mut text = format!("({}) ", self.partitions);
        let prefix = self.prefix_for_parents("");
        self.describe(&prefix, &mut text);
        let mut stack = Vec::new();
        self.push_parents(&prefix, &mut stack);
        while let Some((dependency, prefix, is_last)) = stack.pop() {
            if text.len() > MAX_BYTES {
                return text + "\n(the rest is left out)";
            }
            let node = dependency.parent();
            let prefix = match dependency {
                Dependency::Narrow(_) => {
                    _ = write!(text, "\n{prefix}");
                    prefix
                }
                Dependency::Shuffle(_) => {
                    let bar = prefix.bytes().rposition(|byte| byte == b'|');
                    let base = bar.and_then(|bar| prefix.get(..bar)).unwrap_or_default();
                    _ = write!(text, "\n{base}+-({}) ", node.partitions);
                    node.prefix_for_parents(&format!("{base}{}", if is_last { "  " } else { "| " }))
                }
            };
            node.describe(&prefix, &mut text);
            node.push_parents(&prefix, &mut stack);
        }
        text
    }

    /// Returns the number of cached partitions and their size in bytes, if the node is cached.
    pub fn cache_usage(&self) -> Option<(usize, usize)> {
        let cache = self.cache().filter(|cache| cache.keep() == crate::shuffle::Keep::Cache)?;
        Some(((0..self.partitions).filter(|&index| cache.has(index)).count(), cache.bytes()))
    }

    fn prefix_for_parents(&self, base: &str) -> Rc<str> {
        format!("{base} |{}", " ".repeat(self.partitions.to_string().len() + 1)).into()
    }

    fn push_parents(&self, prefix: &Rc<str>, stack: &mut Vec<(Dependency, Rc<str>, bool)>) {
        for (from_end, dependency) in self.dependencies().iter().rev().enumerate() {
            stack.push((dependency.clone(), prefix.clone(), from_end == 0));
        }
    }

    fn describe(&self, prefix: &str, text: &mut String) {
        if let Some(label) = &*self.label.borrow() {
            _ = write!(text, "{label} ");
        }
        _ = write!(text, "{}[{}]", self.class, self.id);
        if let Some((partition_count, bytes)) = self.cache_usage() {
            text.push_str(" [Memory Serialized 1x Replicated]");
            if partition_count > 0 {
                _ = write!(
                    text,
                    "\n{prefix}    CachedPartitions: {partition_count}; MemorySize: {bytes} B"
                );
            }
        }
    }
}
