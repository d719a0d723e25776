//! Shell completions and the manual page.

use crate::support::{Desk, assert_has};

#[test]
fn each_shell_completes_commands_and_their_options() {
    let desk = Desk::new();
    for shell in ["bash", "zsh", "fish", "powershell", "elvish"] {
        assert_has(&desk.ok(&format!("completions {shell}")), &["inspect", "max-shard-size"]);
    }
    desk.fails("completions dos", 2, &["bash"]);
}

#[test]
fn the_manual_is_one_page_with_every_commands_options() {
    let page = Desk::new().ok("manual");
    assert_eq!(page.matches("\n.TH ").count(), 1);
    assert_has(&page, &["\n.SH \"TENSORHOLD CONVERT\"", r"max\-shard\-size", r"no\-mmap"]);
}
