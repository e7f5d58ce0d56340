use std::ops::Range;

use ggml_sys::*;
use half::f16;

use crate::memory::Region;
use crate::tuned::PANEL;
use crate::tuned::attention::{Attend, MOST_KEYS};
use crate::tuned::keys::{LARGEST_HEAD, Pack, Packing, Storage};
use crate::weights::ggml_type_of;
use crate::{Arena, Device, Format, Graph, Tensor};

/// The key and value heads of an attention layer.
#[derive(Clone, Copy, Debug)]
pub struct Heads {
    pub count: usize,
    /// One of [`Heads::SIZES`].
    pub size: usize,
    /// Only keys are ever 8-bit: the blocks of values would have to run along time.
    pub format: Format,
    /// How many of the first heads stay at F16 or better, whatever the format.
    pub precise: usize,
}

impl Heads {
    /// The head sizes that every device can take.
    pub const SIZES: [usize; 4] = [PANEL, 2 * PANEL, 3 * PANEL, LARGEST_HEAD];

    fn packing(&self, device: &Device) -> Packing {
        assert!(Self::SIZES.contains(&self.size), "heads cannot have {} channels", self.size);
        let precise = if self.format == Format::F32 { Format::F32 } else { Format::F16 }.float(device);
        let values = self.format.float(device);
        let keys = (self.format != Format::Q8 || device.tuning().is_none()).then_some(values);
        let others = Storage { keys, values };
        Packing { heads: self.count, head_size: self.size, precise_heads: self.precise, precise, others }
    }

    /// The memory that one layer of one sequence needs for `capacity` positions.
    pub fn bytes(&self, device: &Device, capacity: usize) -> usize {
        self.packing(device).lane_bytes(capacity)
    }

    /// Reserves one layer's cache, for `lanes` separate sequences.
    pub fn cache(&self, arena: &mut Arena, capacity: usize, lanes: usize) -> KvCache {
        let region = arena.reserve(lanes * self.bytes(&arena.device, capacity));
        KvCache { region, heads: *self, capacity: capacity.next_multiple_of(PANEL) }
    }
}

/// Keys and values that outlive a graph.
#[derive(Clone)]
pub struct KvCache {
    region: Region,
    heads: Heads,
    capacity: usize,
}

/// A run of keys and their values, inside a graph.
#[derive(Clone, Copy)]
pub struct Keys {
    heads: Heads,
    length: usize,
    lanes: usize,
    /// `[size, positions, heads, lanes]`, or one packed tensor as both.
    keys: Tensor,
    values: Tensor,
}

/// Where each new row goes in a cache, as an input.
#[derive(Clone, Copy)]
pub struct Slots {
    input: Tensor,
    limit: usize,
}

impl Slots {
    /// Gives each row, lane after lane, its position for the next run. Within a lane they must rise.
    pub fn set(&self, graph: &Graph, positions: &[usize]) {
        assert!(positions.iter().all(|&position| position < self.limit), "a position lies outside the keys");
        graph.set_any(self.input, &positions.iter().map(|&position| position as i32).collect::<Vec<_>>());
    }
}

/// How many of the first keys each query sees, as an input. Causal, chunked and full masks are all of this kind.
#[derive(Clone, Copy)]
pub struct Mask {
    input: Tensor,
    shape: [usize; 3],
}

impl Mask {
    /// Gives each query, lane after lane, its count for the next run.
    pub fn set(&self, graph: &Graph, visible: &[usize]) {
        let keys = self.shape[0];
        assert!(visible.iter().all(|count| (1..=keys).contains(count)), "a query must see 1 to {keys} keys");
        if graph.device.tuning().is_some() {
            return graph.set_any(self.input, &visible.iter().map(|&count| count as i32).collect::<Vec<_>>());
        }
        let mut mask = vec![f16::NEG_INFINITY.to_bits(); keys * visible.len()];
        mask.chunks_mut(keys).zip(visible).for_each(|(row, &count)| row[..count].fill(0));
        graph.set_any(self.input, &mask);
    }
}

impl Graph {
    /// An input for the positions of `rows` new rows in each lane, all below `limit`.
    pub fn slots(&self, limit: usize, rows: usize, lanes: usize) -> Slots {
        Slots { input: self.blank_input(GGML_TYPE_I32, &[rows, 1, lanes]), limit }
    }

    /// An input for what each query sees of `keys` keys. At first it sees them all.
    pub fn mask(&self, keys: usize, queries: usize, lanes: usize) -> Mask {
        let input = if self.device.tuning().is_some() {
            self.blank_input(GGML_TYPE_I32, &[queries, lanes])
        } else {
            self.blank_input(GGML_TYPE_F16, &[keys, queries, 1, lanes])
        };
        let mask = Mask { input, shape: [keys, queries, lanes] };
        // ggml's form starts as zeros, which hide nothing.
        if self.device.tuning().is_some() {
            mask.set(self, &vec![keys; queries * lanes]);
        }
        mask
    }

    /// The first `length` positions of some of a cache's lanes.
    pub fn cached_keys(&self, cache: &KvCache, lanes: Range<usize>, length: usize) -> Keys {
        assert!(length <= cache.capacity, "the cache holds {} positions, not {length}", cache.capacity);
        let KvCache { heads, capacity, .. } = *cache;
        let lane_bytes = heads.bytes(&self.device, capacity);
        let region = cache.region.part(lanes.start * lane_bytes, lanes.len() * lane_bytes);
        let lanes = lanes.len();
        if self.device.tuning().is_some() {
            let packed = self.stored(&region, GGML_TYPE_I8, &[lane_bytes, lanes]);
            return Keys { heads, length, lanes, keys: packed, values: packed };
        }
        let kind = ggml_type_of(heads.packing(&self.device).precise);
        let both = self.stored(&region, kind, &[heads.size, capacity, 2 * heads.count, lanes]);
        let [keys, values] = [0, heads.count].map(|first| self.slice(both, 2, first..first + heads.count));
        Keys { heads, length, lanes, keys, values }
    }

    /// Writes `k` and `v`, each `[size, heads, rows, lanes]`, into cached keys.
    pub fn append(&self, cached: Keys, k: Tensor, v: Tensor, slots: &Slots) -> Keys {
        let Keys { heads, lanes, length, .. } = cached;
        let [rows, _, slot_lanes, _] = slots.input.shape();
        assert!(slots.limit <= length && slot_lanes == lanes, "the slots are for other keys");
        assert_eq!([k.shape(), v.shape()], [[heads.size, heads.count, rows, lanes]; 2], "the rows do not fit");
        if self.device.tuning().is_some() {
            let kernel = Pack { packing: heads.packing(&self.device), lanes, first_source: 1 };
            let packed = self.tuned_in_place(kernel, cached.keys, &[k, v, slots.input]);
            return Keys { keys: packed, values: packed, ..cached };
        }
        let [keys, values] = [(cached.keys, k), (cached.values, v)].map(|(cache, new)| {
            let new = self.raw(self.permute(new, [0, 2, 1, 3]));
            self.node(unsafe { ggml_set_rows(self.context.0, self.raw(cache), new, self.raw(slots.input)) })
        });
        Keys { keys, values, ..cached }
    }

    /// Copies some positions of every layer and lane, to start at position `at`, in one op. Each side's caches were
    /// reserved one after another, on a device without tuned kernels.
    pub fn copy_keys(&self, from: &[KvCache], positions: Range<usize>, to: &[KvCache], at: usize) {
        assert!(self.device.tuning().is_none(), "packed keys cannot be moved");
        let stacked = |caches: &[KvCache], first: usize| {
            let KvCache { mut region, heads, capacity } = caches[0].clone();
            assert!(caches[1..].iter().all(|cache| region.extend_over(&cache.region)), "the caches lie apart");
            let (float, row) = (heads.packing(&self.device).precise, capacity * heads.size);
            let all = self.stored(&region, ggml_type_of(float), &[row, region.bytes / float.bytes() / row]);
            self.slice(all, 0, first * heads.size..(first + positions.len()) * heads.size)
        };
        self.copy(stacked(from, positions.start), stacked(to, at));
    }

    /// Keys that last only as long as the graph, rounded as a cache would round them.
    pub fn keys(&self, heads: Heads, k: Tensor, v: Tensor) -> Keys {
        let [_, _, length, lanes] = k.shape();
        assert_eq!([k.shape(), v.shape()], [[heads.size, heads.count, length, lanes]; 2], "the rows do not fit");
        let packing = heads.packing(&self.device);
        if self.device.tuning().is_some() {
            let kernel = Pack { packing, lanes, first_source: 0 };
            let packed = self.tuned(kernel, GGML_TYPE_I8, &[packing.lane_bytes(length), lanes], &[k, v]);
            return Keys { heads, length, lanes, keys: packed, values: packed };
        }
        let [keys, values] = [k, v].map(|x| self.cast(self.permute(x, [0, 2, 1, 3]), ggml_type_of(packing.precise)));
        Keys { heads, length, lanes, keys, values }
    }

    /// Attention of `q`, `[size, heads, queries, lanes]`, over the runs in order, of which all but the last have an
    /// even length. The result is `[size · heads, queries, lanes]`.
    pub fn attention(&self, q: Tensor, runs: &[Keys], mask: &Mask) -> Tensor {
        let [size, query_heads, queries, lanes] = q.shape();
        let (heads, lengths) = (runs[0].heads, runs.iter().map(|run| run.length).collect::<Vec<_>>());
        let packing = heads.packing(&self.device);
        assert_eq!(mask.shape, [lengths.iter().sum(), queries, lanes], "the mask is for other keys or queries");
        assert!(size == heads.size && query_heads % heads.count == 0, "{:?} does not fit {heads:?}", q.shape());
        assert!(lengths.iter().rev().skip(1).all(|length| length % 2 == 0), "an odd run comes before the last");
        let describe = |run: &Keys| (run.lanes, run.heads.packing(&self.device));
        assert!(runs.iter().all(|run| describe(run) == (lanes, packing)), "the runs are not alike");

        let shape = [size * query_heads, queries, lanes];
        if self.device.tuning().is_some() {
            assert!(mask.shape[0] <= MOST_KEYS, "there are more than {MOST_KEYS} keys");
            let group = query_heads / heads.count;
            let sources: Vec<_> = [q, mask.input].into_iter().chain(runs.iter().map(|run| run.keys)).collect();
            return self.tuned(Attend { packing, lengths, group, queries, lanes }, GGML_TYPE_F32, &shape, &sources);
        }
        let join = |pick: fn(&Keys) -> Tensor| {
            let parts = runs.iter().map(|run| self.slice(pick(run), 1, 0..run.length));
            parts.reduce(|a, b| self.concat(a, b, 1)).expect("there is a run")
        };
        let (q, scale) = (self.permute(q, [0, 2, 1, 3]), 1.0 / (size as f32).sqrt());
        // Flash attention rounds differently on each backend, and only CUDA's has passed the test at real magnitudes.
        if self.device.is_cuda() && runs[0].keys.kind == GGML_TYPE_F16 && size > PANEL {
            let [q, k, v, mask] = [q, join(|run| run.keys), join(|run| run.values), mask.input].map(|x| self.raw(x));
            let y = unsafe { ggml_flash_attn_ext(self.context.0, q, k, v, mask, scale, 0.0, 0.0) };
            unsafe { ggml_prec_set_acc(y, GGML_PREC_F32) };
            return self.reshape(self.node(y), &shape);
        }
        // Scaling first keeps the scores within F16's range.
        let q = self.scale(q, scale);
        let scores = self.raw(self.product(join(|run| run.keys), q));
        let weights = self.node(unsafe { ggml_soft_max_ext(self.context.0, scores, self.raw(mask.input), 1.0, 0.0) });
        let values = self.apply(ggml_cont, self.permute(join(|run| run.values), [1, 0, 2, 3]));
        self.reshape(self.permute(self.product(values, weights), [0, 2, 1, 3]), &shape)
    }
}
