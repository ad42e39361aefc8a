/// The most rows that one [`Picked`] can be of.
pub const STRIDE: usize = 256;

/// Some rows of a stride, picked without a branch, for a loop of their own to deal with.
pub struct Picked {
    rows: [u8; STRIDE],
    len: usize,
}

impl Picked {
    #[inline(always)]
    pub fn new<T>(items: &[T], wanted: impl Fn(&T) -> bool) -> Self {
        let mut picked = Self { rows: [0; STRIDE], len: 0 };
        for (row, item) in items.iter().enumerate() {
            picked.rows[picked.len % STRIDE] = row as u8;
            picked.len += usize::from(wanted(item));
        }
        picked
    }

    #[inline(always)]
    pub fn rows(&self) -> impl Iterator<Item = usize> {
        self.rows[..self.len].iter().map(|&row| row.into())
    }
}
