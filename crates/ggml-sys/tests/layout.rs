#![allow(unsafe_code)]

use std::mem::offset_of;

use ggml_sys::*;

unsafe extern "C" {
    safe static cosy_ggml_layout: [usize; 12];
}

#[test]
fn mirrored_types_match_the_headers() {
    let ours = [
        size_of::<ggml_tensor>(),
        offset_of!(ggml_tensor, ne),
        offset_of!(ggml_tensor, nb),
        offset_of!(ggml_tensor, src),
        offset_of!(ggml_tensor, data),
        size_of::<ggml_type_traits>(),
        offset_of!(ggml_type_traits, to_float),
        size_of::<ggml_threadpool_params>(),
        offset_of!(ggml_threadpool_params, poll),
        size_of::<ggml_init_params>(),
        GGML_TYPE_COUNT as usize,
        GGML_PREC_F32 as usize,
    ];
    assert_eq!(ours, cosy_ggml_layout);
}
