//! Tells the addresses of the public internet from all others. `IpAddr::is_global` is not stable.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

/// Each network with the length of its prefix.
const SPECIAL_V4: [(Ipv4Addr, u32); 14] = [
    (Ipv4Addr::new(0, 0, 0, 0), 8),       // "This network"
    (Ipv4Addr::new(10, 0, 0, 0), 8),      // Private
    (Ipv4Addr::new(100, 64, 0, 0), 10),   // Carrier-grade NAT
    (Ipv4Addr::new(127, 0, 0, 0), 8),     // Loopback
    (Ipv4Addr::new(169, 254, 0, 0), 16),  // Link-local
    (Ipv4Addr::new(172, 16, 0, 0), 12),   // Private
    (Ipv4Addr::new(192, 0, 0, 0), 24),    // Protocol assignments
    (Ipv4Addr::new(192, 0, 2, 0), 24),    // Documentation
    (Ipv4Addr::new(192, 88, 99, 0), 24),  // 6to4 relays
    (Ipv4Addr::new(192, 168, 0, 0), 16),  // Private
    (Ipv4Addr::new(198, 18, 0, 0), 15),   // Benchmarking
    (Ipv4Addr::new(198, 51, 100, 0), 24), // Documentation
    (Ipv4Addr::new(203, 0, 113, 0), 24),  // Documentation
    (Ipv4Addr::new(224, 0, 0, 0), 3),     // Multicast, reserved and broadcast
];

pub(crate) fn is_public(address: IpAddr) -> bool {
    match address {
        IpAddr::V4(address) => is_public_v4(address),
        IpAddr::V6(address) => is_public_v6(address),
    }
}

fn is_public_v4(address: Ipv4Addr) -> bool {
    SPECIAL_V4.iter().all(|(network, bits)| (address.to_bits() ^ network.to_bits()).leading_zeros() < *bits)
}

fn is_public_v6(address: Ipv6Addr) -> bool {
    match address.segments() {
        // IPv4-mapped, NAT64 and 6to4 addresses lead to the IPv4 address inside them.
        [0, 0, 0, 0, 0, 0xffff, high, low]
        | [0x64, 0xff9b, 0, 0, 0, 0, high, low]
        | [0x2002, high, low, ..] => {
            is_public_v4(Ipv4Addr::from_bits(u32::from(high) << 16 | u32::from(low)))
        }
        // Protocol assignments, such as Teredo, and documentation.
        [0x2001, 0..0x200 | 0xdb8, ..] | [0x3fff, 0..0x1000, ..] => false,
        [first, ..] => (0x2000..0x4000).contains(&first),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn assert_all(addresses: &str, expected: bool) {
        for address in addresses.split_whitespace() {
            assert_eq!(is_public(address.parse().unwrap()), expected, "{address}");
        }
    }

    fn assert_in_every_form(addresses: &str, expected: bool) {
        for v4 in addresses.split_whitespace() {
            let bits = v4.parse::<Ipv4Addr>().unwrap().to_bits();
            let (high, low) = (bits >> 16, bits & 0xffff);
            assert_all(&format!("{v4} ::ffff:{v4} 64:ff9b::{v4} 2002:{high:x}:{low:x}::1"), expected);
        }
    }

    #[test]
    fn special_ipv4_addresses_are_not_public_in_any_form() {
        assert_in_every_form(
            "0.0.0.0 0.255.255.255 10.0.0.0 10.255.255.255 100.64.0.0 100.127.255.255 127.0.0.1 127.255.255.255
             169.254.0.0 169.254.255.255 172.16.0.0 172.31.255.255 192.0.0.255 192.0.2.1 192.88.99.1 192.168.0.0
             192.168.255.255 198.18.0.0 198.19.255.255 198.51.100.1 203.0.113.1 224.0.0.0 240.0.0.0 255.255.255.255",
            false,
        );
    }

    #[test]
    fn their_neighbours_are_public() {
        assert_in_every_form(
            "1.0.0.0 9.255.255.255 11.0.0.0 100.63.255.255 100.128.0.0 126.255.255.255 128.0.0.0 169.253.255.255
             169.255.0.0 172.15.255.255 172.32.0.0 192.0.1.0 192.169.0.0 198.17.255.255 198.20.0.0 223.255.255.255",
            true,
        );
    }

    #[test]
    fn only_global_unicast_ipv6_addresses_are_public() {
        assert_all(
            ":: ::1 ::1.0.0.1 ::ffff:0:1.0.0.1 64:ff9b:1::1 100::1 2001::1 2001:1ff::1 2001:db8::1 3fff::1 5f00::1
             fc00::1 fdff::1 fe80::1 fec0::1 ff02::1",
            false,
        );
        assert_all("2001:200::1 2001:db9::1 2600::1 2a00::1", true);
    }
}
