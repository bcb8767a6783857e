//! The C library's transcendental functions differ from system to system in their last bit. These take
//! their place at link time, so that Luau and its constant folding use the `libm` crate.

macro_rules! replace {
    ($($name:ident($($argument:ident),+)),+) => {$(
        // SAFETY: the signature and the meaning are those of the C function of this name.
        #[unsafe(no_mangle)]
        extern "C" fn $name($($argument: f64),+) -> f64 {
            libm::$name($($argument),+)
        }
    )+};
}

replace!(
    sin(x),
    cos(x),
    tan(x),
    asin(x),
    acos(x),
    atan(x),
    atan2(y, x),
    sinh(x),
    cosh(x),
    tanh(x),
    exp(x),
    log(x),
    log2(x),
    log10(x),
    pow(x, y)
);
