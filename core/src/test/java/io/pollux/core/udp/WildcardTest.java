package io.pollux.core.udp;

import static io.pollux.testing.Waits.get;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.pollux.core.ConnectionOptions;
import io.pollux.core.EventLoop;
import io.pollux.core.HandlerFactory;
import io.pollux.core.Listener;
import io.pollux.core.Loops;
import io.pollux.core.Peer;
import io.pollux.core.Probe;
import io.pollux.core.UdpOptions;
import io.pollux.core.UdpSocket;
import java.net.BindException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** An address that is only a port takes both IP versions, and a written one takes its own. */
class WildcardTest {
  private static final HandlerFactory ECHO = connection -> connection::write;

  @RegisterExtension final Loops loops = new Loops();

  @ParameterizedTest
  @ValueSource(strings = {"127.0.0.1", "::1"})
  void listenerTakesEitherVersionAndShowsPlainAddresses(String host) throws Exception {
    Probe probe = new Probe();
    Listener listener = loops.running().listen(new InetSocketAddress(0), probe);
    Peer peer = connect(host, listener);
    assertThat(probe.awaitOpen().remoteAddress()).isEqualTo(peer.channel.getLocalAddress());
    assertThat(probe.connection.localAddress()).isEqualTo(peer.channel.getRemoteAddress());
    assertThat(listener.address()).isEqualTo(new InetSocketAddress("0.0.0.0", listener.port()));
    assertThat(listener).hasToString("listener on 0.0.0.0:" + listener.port());
  }

  @Test
  void addressOfAListenerMeansTheSameWhenItIsBoundAgain() throws Exception {
    EventLoop loop = loops.running();
    Listener first = loop.listen(new InetSocketAddress(0), ECHO);
    assertThatThrownBy(() -> loop.listen(first.address(), ECHO))
        .isInstanceOf(BindException.class)
        .hasMessageContaining("0.0.0.0:" + first.port());
    first.close();
    connect("::1", loop.listen(first.address(), ECHO)).assertEchoes("six");
  }

  @Test
  void writtenZerosTakeIpv4Alone() throws Exception {
    Listener listener = loops.running().listen(new InetSocketAddress("0.0.0.0", 0), ECHO);
    connect("127.0.0.1", listener).assertEchoes("four");
    assertThatThrownBy(() -> connect("::1", listener)).isInstanceOf(ConnectException.class);
  }

  @Test
  void portWhoseIpv6SideIsTakenStillServesIpv4() throws Exception {
    EventLoop loop = loops.running();
    Listener free = loop.listen(new InetSocketAddress(0), ECHO);
    free.close();
    loop.listen(new InetSocketAddress(InetAddress.ofLiteral("::1"), free.port()), new Probe());
    connect("127.0.0.1", loop.listen(free.address(), ECHO)).assertEchoes("four");
  }

  @ParameterizedTest
  @ValueSource(strings = {"127.0.0.1", "::1"})
  void connectLeavesFromItInEitherVersion(String host) throws Exception {
    EventLoop loop = loops.running();
    Listener listener = loop.listen(new InetSocketAddress(host, 0), ECHO);
    var options = ConnectionOptions.builder().localAddress(new InetSocketAddress(0)).build();
    assertThat(get(loop.connect(listener.address(), options, new Probe())).isOpen()).isTrue();
  }

  @ParameterizedTest
  @ValueSource(strings = {"127.0.0.1", "::1"})
  void datagramsComeAndGoInEitherVersion(String host) throws Exception {
    EventLoop loop = loops.running();
    UdpSocket server =
        loop.bindUdp(new InetSocketAddress(0), datagram -> datagram.reply(datagram.input()));
    assertThat(server.address()).isEqualTo(new InetSocketAddress("0.0.0.0", server.port()));
    InetSocketAddress target = new InetSocketAddress(host, server.port());
    Inbox inbox = new Inbox();
    UdpSocket client = loop.bindUdp(new InetSocketAddress(0), inbox);
    client.send(new byte[] {'a'}, target);
    assertThat(inbox.take())
        .isEqualTo(
            new Inbox.Arrival("a", false, target, new InetSocketAddress(host, client.port())));

    UdpSocket connected =
        loop.bindUdp(
            new InetSocketAddress(0), UdpOptions.builder().connectTo(target).build(), inbox);
    connected.send(new byte[] {'b'});
    assertThat(inbox.take().text()).isEqualTo("b");
    assertThat(connected.address().getAddress()).isEqualTo(target.getAddress());
  }

  private Peer connect(String host, Listener listener) throws Exception {
    return loops.closeLater(Peer.connect(new InetSocketAddress(host, listener.port())));
  }
}
