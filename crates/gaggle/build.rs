fn main() {
    // The templates of `gaggle new` are compiled in.
    println!("cargo::rerun-if-changed=../../examples");
}
