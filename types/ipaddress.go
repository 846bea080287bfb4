package types

import (
	"fmt"
	"net/netip"
)

// IPAddress is the 16 bytes of an IPv6 address, or of an IPv4 address mapped into IPv6.
type IPAddress []byte

// IPAddressType holds [IPAddress] values, which are ordered as unsigned big-endian numbers.
var IPAddressType = Define[IPAddress]("ipaddress", Varbinary, Orderable())

// SQLType returns [IPAddressType].
func (IPAddress) SQLType() *Type { return IPAddressType }

// ParseIPAddress reads an address such as "10.0.0.1" or "fe80::1". Its error has no code.
func ParseIPAddress(text string) (IPAddress, error) {
	address, err := netip.ParseAddr(text)
	if err != nil || address.Zone() != "" {
		return nil, fmt.Errorf("%.100q is not an IPv4 or IPv6 address", text)
	}
	mapped := address.As16()
	return mapped[:], nil
}

// String returns an IPv4 address with dots, and any other in the short form of RFC 5952.
func (a IPAddress) String() string {
	address, _ := netip.AddrFromSlice(a) // any other length prints as invalid
	return address.Unmap().String()
}
