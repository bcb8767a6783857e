fn main() {
    // The templates of `gaggle new` are compiled in.
    for template in ["arena", "geese", "platformer", "village"] {
        println!("cargo::rerun-if-changed=../../examples/{template}");
    }
}
