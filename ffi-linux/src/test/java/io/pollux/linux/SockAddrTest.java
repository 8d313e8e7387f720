package io.pollux.linux;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.util.HexFormat;
import org.junit.jupiter.api.Test;

class SockAddrTest {
  @Test
  void ipv4HasItsPortInNetworkOrder() throws Exception {
    var address = new InetSocketAddress(InetAddress.ofLiteral("127.0.0.9"), 0xfe01);
    assertThat(HexFormat.of().formatHex(SockAddr.encode(address))).isEqualTo("0200fe017f000009");
    assertThat(SockAddr.decode(SockAddr.encode(address))).isEqualTo(address);
  }

  @Test
  void ipv6GainsNoScope() throws Exception {
    var address = new InetSocketAddress(InetAddress.ofLiteral("::1"), 80);
    assertThat(SockAddr.describe(SockAddr.encode(address))).isEqualTo("[0:0:0:0:0:0:0:1]:80");
  }

  @Test
  void ipv6KeepsItsScope() throws Exception {
    var address = new InetSocketAddress(InetAddress.ofLiteral("fe80::1%3"), 80);
    assertThat(SockAddr.describe(SockAddr.encode(address))).isEqualTo("[fe80:0:0:0:0:0:0:1%3]:80");
  }

  @Test
  void mappedAddressBecomesIpv4() throws Exception {
    byte[] mapped = HexFormat.of().parseHex("00000000000000000000ffff7f000001");
    byte[] encoded =
        SockAddr.encode(new InetSocketAddress(Inet6Address.getByAddress(null, mapped, 0), 80));
    assertThat(SockAddr.family(encoded)).isEqualTo(Sockets.AF_INET6);
    assertThat(SockAddr.describe(encoded)).isEqualTo("127.0.0.1:80");
  }

  @Test
  void unresolvedAddressIsRefusedByName() {
    assertThatThrownBy(() -> SockAddr.encode(InetSocketAddress.createUnresolved("db.test", 1)))
        .isInstanceOf(UnknownHostException.class)
        .hasMessageContaining("db.test");
  }
}
