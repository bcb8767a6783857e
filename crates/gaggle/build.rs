fn main() {
    // The templates of `gaggle new` are compiled in.
    for template in ["arena", "geese", "party", "platformer", "sandbox", "soccer", "village"] {
        println!("cargo::rerun-if-changed=../../examples/{template}");
    }
    // A client's scripts run on the main thread, to which Windows gives an eighth of the stack that the others do.
    if std::env::var("CARGO_CFG_TARGET_ENV").is_ok_and(|toolchain| toolchain == "msvc") {
        println!("cargo::rustc-link-arg-bins=/STACK:{}", 8 << 20);
    }
}
