//! Says of each file or folder which model format it is, or why it is none: `which_format PATH...`.

use std::env;

fn main() {
    for path in env::args_os().skip(1) {
        match tensorhold_detect::detect(&path) {
            Ok(format) => println!("{}: {format}", path.display()),
            Err(error) => println!("{error}"),
        }
    }
}
