//! Users' names as file names.

/// Leaves room for an extension and a counter within the usual limit of 255.
const MAX_BYTES: usize = 180;

/// Turns any name into one visible file name that is valid on Linux, macOS and Windows.
///
/// Ordinary names are unchanged. Different names can give the same result, so callers check for collisions.
pub fn safe_name(name: &str) -> String {
    let name = name.trim();
    let name = &name[..name.floor_char_boundary(MAX_BYTES)];
    let last = name.chars().count().saturating_sub(1);
    let mut safe: String = name
        .chars()
        .enumerate()
        .map(|(index, character)| {
            let is_forbidden = character.is_control() || r#"/\:*?"<>|"#.contains(character);
            // A leading dot hides a file and a leading dash reads as an option; Windows drops a final dot or space.
            let opens_badly = index == 0 && matches!(character, '.' | '-');
            let ends_badly = index == last && (character == '.' || character.is_whitespace());
            if is_forbidden || opens_badly || ends_badly { '_' } else { character }
        })
        .collect();
    if safe.is_empty() || is_windows_device(&safe) {
        safe.insert(0, '_');
    }
    safe
}

fn is_windows_device(name: &str) -> bool {
    let stem = name.split('.').next().unwrap_or(name).trim_end().to_ascii_uppercase();
    let port = stem.strip_prefix("COM").or_else(|| stem.strip_prefix("LPT"));
    ["CON", "PRN", "AUX", "NUL", "CONIN$", "CONOUT$"].contains(&stem.as_str())
        || port.is_some_and(|number| number.chars().count() == 1 && number.chars().all(char::is_numeric))
}
