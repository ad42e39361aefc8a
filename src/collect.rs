//! `collect`, for code that goes into the wasm. The standard library's is specialised for speed,
//! and each use of it takes several times the bytes of a plain loop.

pub(crate) trait CollectVec: Iterator + Sized {
    fn collect_vec(self) -> Vec<Self::Item> {
        let mut items = Vec::with_capacity(self.size_hint().0);
        for item in self {
            items.push(item);
        }
        items
    }
}

impl<I: Iterator> CollectVec for I {}
