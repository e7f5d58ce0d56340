//! `cosy doctor`: tries the devices, the model and the sound, and prints a report to paste.

use cosy_studio::doctor::examine;
use cosy_studio::{Code, Error, Result};

use crate::context::Context;
use crate::report;

pub fn run(context: &Context) -> Result<()> {
    let found = examine(&context.home, &context.model()?, &context.engine_options()?, &context.cancel)?;
    if context.json {
        report::json(&found)
    } else {
        report::line(&found)
    }
    let unwell = || Error::new(Code::Engine, "a check failed; include this report when you ask for help");
    if found.is_healthy() { Ok(()) } else { Err(unwell()) }
}
