//! `include_dir!` does not notice a file that is added to the folder, so Cargo must.

fn main() {
    println!("cargo::rerun-if-changed=conversion-rules");
}
