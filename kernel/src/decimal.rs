use std::fmt;

/// Prints a number in a message. Use it in place of `{}` on a float: in wasm it borrows the
/// host's formatter, which saves a download of about 6 kB for Rust's own.
#[derive(Clone, Copy)]
pub struct Decimal(pub f64);

impl fmt::Display for Decimal {
    #[cfg(target_arch = "wasm32")]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let text = js_sys::Number::from(self.0).to_string_with_radix(10).map_err(|_| fmt::Error)?;
        f.write_str(&String::from(text))
    }

    #[cfg(not(target_arch = "wasm32"))]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}
