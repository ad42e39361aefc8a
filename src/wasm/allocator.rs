//! The npm package's allocator.

use std::alloc::{GlobalAlloc, Layout};
use talc::wasm::{WasmDynamicTalc, new_wasm_dynamic_allocator};

/// Left alone, the compiler copies talc into every place in the kernel that allocates or frees.
struct OutOfLine(WasmDynamicTalc);

#[global_allocator]
static ALLOCATOR: OutOfLine = OutOfLine(new_wasm_dynamic_allocator());

// SAFETY: each method passes its arguments on unchanged, to the same method of a sound allocator.
unsafe impl GlobalAlloc for OutOfLine {
    #[inline(never)]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        unsafe { self.0.alloc(layout) }
    }

    #[inline(never)]
    unsafe fn dealloc(&self, memory: *mut u8, layout: Layout) {
        unsafe { self.0.dealloc(memory, layout) }
    }

    #[inline(never)]
    unsafe fn realloc(&self, memory: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        unsafe { self.0.realloc(memory, layout, size) }
    }
}
