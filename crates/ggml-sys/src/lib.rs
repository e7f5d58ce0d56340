//! Raw bindings to the part of ggml that Cosy uses. The names are ggml's own; its headers document them.

#![allow(unsafe_code, non_camel_case_types)]

use std::ffi::{c_char, c_int, c_void};

/// The patched source that this crate was built from, for building modules.
pub const SOURCE: &str = env!("COSY_GGML_SOURCE");

pub type ggml_type = c_int;
pub const GGML_TYPE_F32: ggml_type = 0;
pub const GGML_TYPE_F16: ggml_type = 1;
pub const GGML_TYPE_Q8_0: ggml_type = 8;
pub const GGML_TYPE_I8: ggml_type = 24;
pub const GGML_TYPE_I32: ggml_type = 26;
pub const GGML_TYPE_BF16: ggml_type = 30;
pub const GGML_TYPE_COUNT: ggml_type = 43;

pub const GGML_PREC_F32: c_int = 10;
pub const GGML_STATUS_SUCCESS: c_int = 0;
pub const GGML_STATUS_ABORTED: c_int = 1;
pub const GGML_N_TASKS_MAX: c_int = -1;
pub const GGML_ROPE_TYPE_NORMAL: c_int = 0;
pub const GGML_ROPE_TYPE_NEOX: c_int = 2;
pub const GGML_LOG_LEVEL_ERROR: c_int = 4;
pub const GGML_BACKEND_DEVICE_TYPE_IGPU: c_int = 2;

pub enum ggml_context {}
pub enum ggml_cgraph {}
pub enum ggml_threadpool {}
pub enum ggml_backend {}
pub enum ggml_backend_buffer {}
pub enum ggml_backend_device {}
pub enum ggml_backend_reg {}
pub enum ggml_backend_sched {}

#[repr(C)]
pub struct ggml_tensor {
    pub type_: ggml_type,
    pub buffer: *mut ggml_backend_buffer,
    pub ne: [i64; 4],
    pub nb: [usize; 4],
    pub op: c_int,
    pub op_params: [i32; 16],
    pub flags: i32,
    pub src: [*mut ggml_tensor; 10],
    pub view_src: *mut ggml_tensor,
    pub view_offs: usize,
    pub data: *mut c_void,
    pub name: [c_char; 64],
    pub extra: *mut c_void,
    pub padding: [c_char; 8],
}

#[repr(C)]
pub struct ggml_init_params {
    pub mem_size: usize,
    pub mem_buffer: *mut c_void,
    pub no_alloc: bool,
}

#[repr(C)]
pub struct ggml_type_traits {
    pub type_name: *const c_char,
    pub blck_size: i64,
    pub blck_size_interleave: i64,
    pub type_size: usize,
    pub is_quantized: bool,
    pub to_float: Option<unsafe extern "C" fn(*const c_void, *mut f32, i64)>,
    pub from_float_ref: Option<unsafe extern "C" fn(*const f32, *mut c_void, i64)>,
}

#[repr(C)]
pub struct ggml_threadpool_params {
    pub cpumask: [bool; 512],
    pub n_threads: c_int,
    pub prio: c_int,
    pub poll: u32,
    pub strict_cpu: bool,
    pub paused: bool,
}

type Context = *mut ggml_context;
type Tensor = *mut ggml_tensor;
type Backend = *mut ggml_backend;
type Buffer = *mut ggml_backend_buffer;
type Device = *mut ggml_backend_device;
type Sched = *mut ggml_backend_sched;

pub type ggml_custom_op_t = unsafe extern "C" fn(dst: Tensor, ith: c_int, nth: c_int, userdata: *mut c_void);
pub type ggml_log_callback = unsafe extern "C" fn(level: c_int, text: *const c_char, user_data: *mut c_void);
pub type ggml_abort_callback = unsafe extern "C" fn(data: *mut c_void) -> bool;
pub type ggml_abort_callback_t = unsafe extern "C-unwind" fn(message: *const c_char);

/// The entry point of a module, as modules/module.cpp defines it.
pub type cosy_module_open_t =
    unsafe extern "C-unwind" fn(c_int, ggml_log_callback, ggml_abort_callback_t) -> *mut ggml_backend_reg;

// The CPU backend may be a loadable module, so these come from `ggml_backend_reg_get_proc_address`.
pub type ggml_threadpool_new_t = unsafe extern "C" fn(*mut ggml_threadpool_params) -> *mut ggml_threadpool;
pub type ggml_threadpool_free_t = unsafe extern "C" fn(*mut ggml_threadpool);
pub type ggml_backend_cpu_set_threadpool_t = unsafe extern "C" fn(Backend, *mut ggml_threadpool);
pub type ggml_backend_set_n_threads_t = unsafe extern "C" fn(Backend, c_int);
pub type ggml_backend_set_abort_callback_t = unsafe extern "C" fn(Backend, Option<ggml_abort_callback>, *mut c_void);

#[rustfmt::skip]
unsafe extern "C" {
    pub fn ggml_log_set(callback: ggml_log_callback, user_data: *mut c_void);
    pub fn ggml_set_abort_callback(callback: ggml_abort_callback_t) -> Option<ggml_abort_callback_t>;
    pub safe fn ggml_time_init();
    pub fn ggml_init(params: ggml_init_params) -> Context;
    pub fn ggml_free(ctx: Context);
    pub safe fn ggml_tensor_overhead() -> usize;
    pub fn ggml_get_type_traits(type_: ggml_type) -> *const ggml_type_traits;
    pub fn ggml_threadpool_params_default(n_threads: c_int) -> ggml_threadpool_params;

    pub fn ggml_new_tensor(ctx: Context, type_: ggml_type, n_dims: c_int, ne: *const i64) -> Tensor;
    pub fn ggml_nbytes(tensor: *const ggml_tensor) -> usize;
    pub fn ggml_is_contiguous(tensor: *const ggml_tensor) -> bool;
    pub fn ggml_op_desc(tensor: *const ggml_tensor) -> *const c_char;
    pub fn ggml_set_input(tensor: Tensor);
    pub fn ggml_set_output(tensor: Tensor);

    pub safe fn ggml_graph_overhead_custom(size: usize, grads: bool) -> usize;
    pub fn ggml_new_graph_custom(ctx: Context, size: usize, grads: bool) -> *mut ggml_cgraph;
    pub fn ggml_build_forward_expand(graph: *mut ggml_cgraph, tensor: Tensor);
    pub fn ggml_graph_n_nodes(graph: *mut ggml_cgraph) -> c_int;
    pub fn ggml_graph_node(graph: *mut ggml_cgraph, index: c_int) -> Tensor;

    pub fn ggml_view_4d(ctx: Context, a: Tensor, ne0: i64, ne1: i64, ne2: i64, ne3: i64, nb1: usize, nb2: usize, nb3: usize, offset: usize) -> Tensor;
    pub fn ggml_reshape_4d(ctx: Context, a: Tensor, ne0: i64, ne1: i64, ne2: i64, ne3: i64) -> Tensor;
    pub fn ggml_permute(ctx: Context, a: Tensor, axis0: c_int, axis1: c_int, axis2: c_int, axis3: c_int) -> Tensor;
    pub fn ggml_cont(ctx: Context, a: Tensor) -> Tensor;
    pub fn ggml_cast(ctx: Context, a: Tensor, type_: ggml_type) -> Tensor;
    pub fn ggml_cpy(ctx: Context, a: Tensor, b: Tensor) -> Tensor;
    pub fn ggml_concat(ctx: Context, a: Tensor, b: Tensor, dim: c_int) -> Tensor;
    pub fn ggml_pad_ext(ctx: Context, a: Tensor, lp0: c_int, rp0: c_int, lp1: c_int, rp1: c_int, lp2: c_int, rp2: c_int, lp3: c_int, rp3: c_int) -> Tensor;
    pub fn ggml_set_rows(ctx: Context, a: Tensor, rows: Tensor, indices: Tensor) -> Tensor;

    pub fn ggml_add(ctx: Context, a: Tensor, b: Tensor) -> Tensor;
    pub fn ggml_mul(ctx: Context, a: Tensor, b: Tensor) -> Tensor;
    pub fn ggml_scale(ctx: Context, a: Tensor, factor: f32) -> Tensor;
    pub fn ggml_scale_bias(ctx: Context, a: Tensor, factor: f32, bias: f32) -> Tensor;
    pub fn ggml_sigmoid(ctx: Context, a: Tensor) -> Tensor;
    pub fn ggml_sqr(ctx: Context, a: Tensor) -> Tensor;
    pub fn ggml_sin(ctx: Context, a: Tensor) -> Tensor;
    pub fn ggml_tanh(ctx: Context, a: Tensor) -> Tensor;
    pub fn ggml_elu(ctx: Context, a: Tensor) -> Tensor;
    pub fn ggml_gelu(ctx: Context, a: Tensor) -> Tensor;
    pub fn ggml_softplus(ctx: Context, a: Tensor) -> Tensor;
    pub fn ggml_swiglu(ctx: Context, a: Tensor) -> Tensor;
    pub fn ggml_swiglu_split(ctx: Context, a: Tensor, b: Tensor) -> Tensor;
    pub fn ggml_leaky_relu(ctx: Context, a: Tensor, slope: f32, inplace: bool) -> Tensor;
    pub fn ggml_norm(ctx: Context, a: Tensor, eps: f32) -> Tensor;
    pub fn ggml_rms_norm(ctx: Context, a: Tensor, eps: f32) -> Tensor;
    pub fn ggml_mul_mat(ctx: Context, a: Tensor, b: Tensor) -> Tensor;
    pub fn ggml_prec_set_acc(a: Tensor, precision: c_int) -> bool;
    pub fn ggml_soft_max_ext(ctx: Context, a: Tensor, mask: Tensor, scale: f32, max_bias: f32) -> Tensor;
    pub fn ggml_rope_ext(ctx: Context, a: Tensor, positions: Tensor, factors: Tensor, n_dims: c_int, mode: c_int, n_ctx_orig: c_int, freq_base: f32, freq_scale: f32, ext_factor: f32, attn_factor: f32, beta_fast: f32, beta_slow: f32) -> Tensor;
    pub fn ggml_rope_ext_inplace(ctx: Context, a: Tensor, positions: Tensor, factors: Tensor, n_dims: c_int, mode: c_int, n_ctx_orig: c_int, freq_base: f32, freq_scale: f32, ext_factor: f32, attn_factor: f32, beta_fast: f32, beta_slow: f32) -> Tensor;
    pub fn ggml_flash_attn_ext(ctx: Context, q: Tensor, k: Tensor, v: Tensor, mask: Tensor, scale: f32, max_bias: f32, logit_softcap: f32) -> Tensor;
    pub fn ggml_custom_4d(ctx: Context, type_: ggml_type, ne0: i64, ne1: i64, ne2: i64, ne3: i64, args: *mut Tensor, n_args: c_int, fun: ggml_custom_op_t, n_tasks: c_int, userdata: *mut c_void) -> Tensor;
    pub fn ggml_custom_inplace(ctx: Context, a: Tensor, args: *mut Tensor, n_args: c_int, fun: ggml_custom_op_t, n_tasks: c_int, userdata: *mut c_void) -> Tensor;
}

// Under `cosy_guard`, a failed assertion in any of these unwinds instead of ending the process.
#[rustfmt::skip]
unsafe extern "C-unwind" {
    pub fn cosy_guard(work: unsafe extern "C-unwind" fn(*mut c_void), data: *mut c_void, log: ggml_log_callback) -> bool;
    pub fn cosy_abort_or_unwind(message: *const c_char);

    pub fn ggml_backend_cpu_reg() -> *mut ggml_backend_reg;
    #[cfg(target_os = "macos")]
    pub fn ggml_backend_metal_reg() -> *mut ggml_backend_reg;
    pub fn ggml_backend_reg_dev_count(reg: *mut ggml_backend_reg) -> usize;
    pub fn ggml_backend_reg_dev_get(reg: *mut ggml_backend_reg, index: usize) -> Device;
    pub fn ggml_backend_supports_op(backend: Backend, node: *const ggml_tensor) -> bool;
    pub fn ggml_backend_dev_type(device: Device) -> c_int;
    pub fn ggml_backend_dev_description(device: Device) -> *const c_char;
    pub fn ggml_backend_dev_memory(device: Device, free: *mut usize, total: *mut usize);
    pub fn ggml_backend_dev_backend_reg(device: Device) -> *mut ggml_backend_reg;
    pub fn ggml_backend_dev_init(device: Device, params: *const c_char) -> Backend;
    pub fn ggml_backend_reg_get_proc_address(reg: *mut ggml_backend_reg, name: *const c_char) -> *mut c_void;
    pub fn ggml_backend_free(backend: Backend);

    pub fn ggml_backend_cpu_buffer_from_ptr(ptr: *mut c_void, size: usize) -> Buffer;
    pub fn ggml_backend_alloc_buffer(backend: Backend, size: usize) -> Buffer;
    pub fn ggml_backend_buffer_get_base(buffer: Buffer) -> *mut c_void;
    pub fn ggml_backend_buffer_clear(buffer: Buffer, value: u8);
    pub fn ggml_backend_buffer_free(buffer: Buffer);
    pub fn ggml_backend_tensor_set(tensor: Tensor, data: *const c_void, offset: usize, size: usize);
    pub fn ggml_backend_tensor_set_async(backend: Backend, tensor: Tensor, data: *const c_void, offset: usize, size: usize);
    pub fn ggml_backend_tensor_get(tensor: *const ggml_tensor, data: *mut c_void, offset: usize, size: usize);

    pub fn ggml_backend_sched_new(backends: *mut Backend, buffer_types: *mut c_void, n_backends: c_int, graph_size: usize, parallel: bool, op_offload: bool) -> Sched;
    pub fn ggml_backend_sched_free(sched: Sched);
    pub fn ggml_backend_sched_reset(sched: Sched);
    pub fn ggml_backend_sched_alloc_graph(sched: Sched, graph: *mut ggml_cgraph) -> bool;
    pub fn ggml_backend_sched_graph_compute(sched: Sched, graph: *mut ggml_cgraph) -> c_int;
    pub fn ggml_backend_sched_set_tensor_backend(sched: Sched, node: Tensor, backend: Backend);
}
