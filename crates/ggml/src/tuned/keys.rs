//! Keys and values, packed for [`attention`](super::attention).
//!
//! A packed tensor has a row for each lane. It holds, head after head, the keys in panels of [`PANEL`] positions and
//! then the values by position. Both are right-hand matrices as [`q8`] and [`float`](super::float) lay them out.

use ggml_sys::ggml_tensor;

use super::float::Float;
use super::product::panel_bytes;
use super::simd::Simd;
use super::{Kernel, PANEL, q8, row};

pub const LARGEST_HEAD: usize = 128;

/// How one head is stored.
#[derive(Clone, Copy, PartialEq, Debug)]
pub struct Storage {
    /// `None` for 8-bit values.
    pub keys: Option<Float>,
    pub values: Float,
}

/// How the heads are stored: the first `precise_heads` one way, the others another.
#[derive(Clone, Copy, PartialEq, Debug)]
pub struct Packing {
    pub heads: usize,
    pub head_size: usize,
    pub precise_heads: usize,
    pub precise: Float,
    pub others: Storage,
}

impl Packing {
    pub fn lane_bytes(&self, capacity: usize) -> usize {
        capacity.div_ceil(PANEL) * self.panel_bytes_before(self.heads)
    }

    pub fn storage(&self, head: usize) -> Storage {
        if head < self.precise_heads { Storage { keys: Some(self.precise), values: self.precise } } else { self.others }
    }

    /// The size of one panel's keys, and of its values.
    pub fn panel_bytes(&self, head: usize) -> [usize; 2] {
        let Storage { keys, values } = self.storage(head);
        [panel_bytes(keys, self.head_size), panel_bytes(Some(values), self.head_size)]
    }

    fn panel_bytes_before(&self, head: usize) -> usize {
        let (precise, both) = (head.min(self.precise_heads), |head| self.panel_bytes(head).iter().sum::<usize>());
        precise * both(0) + (head - precise) * both(self.precise_heads)
    }

    /// Where one head's keys start, and its values.
    pub unsafe fn locate(&self, packed: &ggml_tensor, head: usize, lane: usize) -> [*mut u8; 2] {
        let panels = packed.ne[0] as usize / self.panel_bytes_before(self.heads);
        let keys = row::<u8>(packed, lane, 0, 0).add(panels * self.panel_bytes_before(head));
        [keys, keys.add(panels * self.panel_bytes(head)[0])]
    }
}

/// Packs keys and values, which are the sources from `first_source` on, at the positions that follow them, if any.
pub struct Pack {
    pub packing: Packing,
    pub lanes: usize,
    pub first_source: usize,
}

impl Kernel for Pack {
    fn tasks(&self) -> usize {
        self.packing.heads * self.lanes
    }

    #[inline(always)]
    unsafe fn run<S: Simd>(&self, node: &ggml_tensor, task: usize, _: Option<usize>) {
        let Packing { heads, head_size: size, .. } = self.packing;
        let (head, lane) = (task % heads, task / heads);
        let (k, v) = (&*node.src[self.first_source], &*node.src[self.first_source + 1]);
        let [keys, values] = self.packing.locate(node, head, lane);
        let (storage, [panel_bytes, _]) = (self.packing.storage(head), self.packing.panel_bytes(head));
        let count = k.ne[2] as usize;
        for index in 0..count {
            let position = match node.src[self.first_source + 2].as_ref() {
                Some(positions) => *positions.data.cast::<i32>().add(lane * count + index) as usize,
                None => index,
            };
            let next = (index + 4).min(count - 1);
            for at in (0..size).step_by(16) {
                S::prefetch(row::<f32>(k, head, next, lane).add(at).cast());
                S::prefetch(row::<f32>(v, head, next, lane).add(at).cast());
            }
            let panel = keys.add(position / PANEL * panel_bytes);
            store_key::<S>(storage.keys, row(k, head, index, lane), size, panel, position % PANEL);
            store_value::<S>(storage.values, row(v, head, index, lane), size, values, position);
        }
    }
}

#[inline(always)]
unsafe fn store_key<S: Simd>(float: Option<Float>, key: *const f32, size: usize, panel: *mut u8, column: usize) {
    let mut narrowed = [0u32; LARGEST_HEAD / 2];
    let narrowed = narrowed.as_mut_ptr();
    match float {
        None => q8::pack_column::<S>(key, size, panel, column),
        Some(Float::F32) => scatter(key, panel, column, size),
        Some(Float::F16) => {
            narrow::<S>(Float::F16, key, narrowed.cast(), size);
            scatter::<u16>(narrowed.cast(), panel, column, size);
        }
        Some(Float::Bf16) => {
            narrow::<S>(Float::Bf16, key, narrowed.cast(), size);
            scatter(narrowed, panel, column, size / 2);
        }
    }
}

#[inline(always)]
unsafe fn store_value<S: Simd>(float: Float, value: *const f32, size: usize, values: *mut u8, position: usize) {
    match float {
        Float::F32 => value.copy_to_nonoverlapping(values.cast::<f32>().add(position * size), size),
        Float::F16 => narrow::<S>(float, value, values.cast::<u16>().add(position * size), size),
        Float::Bf16 => {
            let mut narrowed = [0; LARGEST_HEAD];
            narrow::<S>(float, value, narrowed.as_mut_ptr(), size);
            let pairs = std::slice::from_raw_parts_mut(values.cast::<u32>().add(position / 2 * size), size);
            let pairs = pairs.iter_mut().zip(&narrowed);
            // An even position clears its partner, which is multiplied, by zero, before it is written.
            // It does so without reading, which on a fresh page would cost a second, slower fault.
            if position.is_multiple_of(2) {
                pairs.for_each(|(pair, &value)| *pair = value.into());
            } else {
                pairs.for_each(|(pair, &value)| *pair = *pair & 0xFFFF | u32::from(value) << 16);
            }
        }
    }
}

#[inline(always)]
unsafe fn narrow<S: Simd>(float: Float, from: *const f32, to: *mut u16, count: usize) {
    for at in (0..count).step_by(S::LANES) {
        match S::HAS_BF16 && float == Float::Bf16 {
            true => S::store_bf16(to.add(at), S::load(from.add(at))),
            false => S::store_f16(to.add(at), S::load(from.add(at))),
        }
    }
}

#[inline(always)]
unsafe fn scatter<T>(from: *const T, panel: *mut u8, column: usize, steps: usize) {
    for step in 0..steps {
        // Volatile keeps the compiler from using scatter instructions, which are slower than plain stores.
        panel.cast::<T>().add(step * PANEL + column).write_volatile(from.add(step).read());
    }
}
