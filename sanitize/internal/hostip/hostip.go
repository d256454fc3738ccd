// Package hostip reads IP addresses as browsers and resolvers do.
package hostip

import (
	"net/netip"
	"strconv"
	"strings"
)

// Parse reads host as an IP address in any spelling: IPv6 with or without
// brackets, and IPv4 as one to four decimal, octal or hex numbers.
func Parse(host string) (netip.Addr, bool) {
	host = strings.TrimSuffix(strings.Trim(host, "[]"), ".")
	if strings.Contains(host, ":") {
		addr, err := netip.ParseAddr(host)
		return addr.WithZone("").Unmap(), err == nil
	}
	if host == "" || host[0] < '0' || host[0] > '9' || strings.Count(host, ".") > 3 {
		return netip.Addr{}, false
	}
	parts := strings.Split(strings.ToLower(host), ".")
	var value uint64
	for i, part := range parts {
		bits, shift := 8, 24-8*i
		if i == len(parts)-1 { // the last number fills the bytes that are left
			bits, shift = 32-8*i, 0
		}
		base := 10
		if digits, ok := strings.CutPrefix(part, "0x"); ok {
			base, part = 16, "0"+digits
		} else if strings.HasPrefix(part, "0") {
			base = 8
		}
		n, err := strconv.ParseUint(part, base, bits)
		if err != nil {
			return netip.Addr{}, false
		}
		value |= n << shift
	}
	return netip.AddrFrom4([4]byte{byte(value >> 24), byte(value >> 16), byte(value >> 8), byte(value)}), true
}
