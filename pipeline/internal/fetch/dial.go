package fetch

import (
	"context"
	"errors"
	"net"
	"net/netip"
	"os"
	"slices"
	"time"

	"github.com/refshelf/refshelf/sanitize/trust"
)

const (
	// connectTimeout bounds the look-up and the connection each, so that a
	// machine whose packets go nowhere learns it in seconds.
	connectTimeout = 6 * time.Second
	// nextAddressAfter is one address's head start over the next (RFC 8305).
	nextAddressAfter = 250 * time.Millisecond
	// silentHostMemory spares other requests the same wait for a host that does not answer.
	silentHostMemory = 20 * time.Second
)

// dialer resolves a name once and connects to the very addresses it checked, so
// a second DNS answer cannot swap in a private one.
type dialer struct {
	options *Options
	hosts   *hostLimits
	guarded bool
}

func (d dialer) dial(ctx context.Context, network, hostAndPort string) (net.Conn, error) {
	host, port, err := net.SplitHostPort(hostAndPort)
	if err != nil {
		return nil, err
	}
	if failure := d.hosts.silence(hostAndPort); failure != nil {
		return nil, failure
	}
	addresses, err := d.lookup(ctx, host)
	if err != nil {
		return nil, d.explain(hostAndPort, host, err)
	}
	if d.guarded {
		if addresses = slices.DeleteFunc(addresses, isPrivate); len(addresses) == 0 {
			return nil, fail(Rejected, "", "%s is a loopback, private or link-local address", host).Suggest(allowHostHint(host))
		}
	}
	conn, err := d.connect(ctx, network, addresses, port)
	if err != nil {
		return nil, d.explain(hostAndPort, host, err)
	}
	return conn, nil
}

func (d dialer) lookup(ctx context.Context, host string) ([]netip.Addr, error) {
	if address, ok := trust.ParseHostIP(host); ok {
		return []netip.Addr{address}, nil
	}
	ctx, cancel := context.WithTimeout(ctx, connectTimeout)
	defer cancel()
	addresses, err := d.options.Resolver.LookupNetIP(ctx, "ip", host)
	if err == nil && len(addresses) == 0 {
		err = &net.DNSError{Name: host, IsNotFound: true}
	}
	return slices.Clone(addresses), err
}

// connect races the addresses, each starting a little after the one before, or as soon as that one fails.
func (d dialer) connect(ctx context.Context, network string, addresses []netip.Addr, port string) (net.Conn, error) {
	ctx, cancel := context.WithTimeout(ctx, connectTimeout)
	defer cancel()
	winner, failures, done := make(chan net.Conn), make(chan error, len(addresses)), make(chan struct{})
	defer close(done)
	try := func(address netip.Addr) {
		conn, err := d.options.Dial(ctx, network, net.JoinHostPort(address.Unmap().String(), port))
		if err != nil {
			failures <- err
			return
		}
		select {
		case winner <- conn:
		case <-done:
			_ = conn.Close()
		}
	}
	for started, failed := 0, 0; ; {
		var stagger <-chan time.Time
		if started < len(addresses) {
			go try(addresses[started])
			started++
			stagger = time.After(nextAddressAfter)
		}
		select {
		case conn := <-winner:
			return conn, nil
		case err := <-failures:
			if failed++; failed == len(addresses) {
				return nil, err
			}
		case <-stagger:
		}
	}
}

func (d dialer) explain(hostAndPort, host string, err error) *Error {
	failure := &Error{Kind: Unreachable}
	netErr, _ := errors.AsType[net.Error](err)
	dnsErr, isDNS := errors.AsType[*net.DNSError](err)
	syscallErr, isSyscall := errors.AsType[*os.SyscallError](err)
	switch {
	case netErr != nil && netErr.Timeout():
		failure.Err = cause{text: host + " does not answer; the host or your network is down"}
		d.hosts.silenced(hostAndPort, failure)
	case isDNS && dnsErr.IsNotFound:
		failure.Err = cause{"there is no host named " + host, err}
	case isDNS:
		failure.Err = cause{"cannot look up " + host + "; is the network down?", err}
	case isSyscall:
		failure.Err = cause{"cannot connect to " + hostAndPort + ": " + syscallErr.Err.Error(), err}
	default:
		failure.Err = cause{"cannot connect to " + hostAndPort, err}
	}
	return failure
}

// isPrivate reports whether an address is anything but a public one, also
// where IPv6 wraps an IPv4 address.
func isPrivate(address netip.Addr) bool {
	address = address.WithZone("").Unmap()
	if !address.IsGlobalUnicast() || address.IsPrivate() {
		return true
	}
	b := address.AsSlice()
	if address.Is4() {
		thisNetwork, reserved := b[0] == 0, b[0] >= 240
		carrierNAT := b[0] == 100 && b[1]&0xc0 == 64
		protocolUse := b[0] == 192 && b[1] == 0 && b[2] == 0
		return thisNetwork || reserved || carrierNAT || protocolUse
	}
	within := func(prefix string) bool { return netip.MustParsePrefix(prefix).Contains(address) }
	switch {
	case within("64:ff9b::/96"): // NAT64
		return isPrivate(netip.AddrFrom4([4]byte(b[12:])))
	case within("2002::/16"): // 6to4
		return isPrivate(netip.AddrFrom4([4]byte(b[2:6])))
	}
	return !within("2000::/3") || within("2001::/32") // The second is Teredo.
}
