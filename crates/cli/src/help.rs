//! Examples in `--help`. A command lists them all, and each of its subcommands shows its own.

use clap::Command;

pub fn share_examples(command: Command) -> Command {
    let (name, examples) = (command.get_name().to_owned(), command.get_after_help().map(ToString::to_string));
    command.mut_subcommands(|subcommand| {
        let is_own = |line: &&str| line.split_whitespace().take(3).eq(["cosy", &name, subcommand.get_name()]);
        let own: Vec<_> = examples.iter().flat_map(|examples| examples.lines()).filter(is_own).collect();
        subcommand.after_help(format!("Examples:\n{}", own.join("\n")))
    })
}

#[cfg(test)]
mod tests {
    #[test]
    fn every_command_has_an_example_of_itself() {
        let mut commands = vec![crate::command()];
        while let Some(command) = commands.pop() {
            let examples = command.get_after_help().map(ToString::to_string).unwrap_or_default();
            assert!(examples.contains(&format!(" {}", command.get_name())), "{}", command.get_name());
            commands.extend(command.get_subcommands().cloned());
        }
    }
}
