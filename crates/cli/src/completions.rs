//! `cosy completions`

use clap_complete::Shell;
use cosy_studio::Result;

use crate::report;

const EXAMPLES: &str = "Examples:
  source <(cosy completions bash)                               # in ~/.bashrc
  source <(cosy completions zsh)                                # in ~/.zshrc, after compinit
  cosy completions fish | source                                # in ~/.config/fish/config.fish
  cosy completions powershell | Out-String | Invoke-Expression  # in $PROFILE";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The shell to write the script for
    shell: Shell,
}

pub fn run(args: Args) -> Result<()> {
    // Not straight to stdout, where the generator would panic on a closed pipe.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut crate::command(), "cosy", &mut script);
    report::line(String::from_utf8_lossy(&script).trim_end());
    Ok(())
}
