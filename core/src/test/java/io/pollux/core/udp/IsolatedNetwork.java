package io.pollux.core.udp;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.pollux.core.EventLoop;
import io.pollux.core.LoopGroup;
import io.pollux.core.UdpOptions;
import io.pollux.core.UdpSocket;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.NetworkInterface;
import java.net.SocketException;
import java.util.List;
import java.util.concurrent.FutureTask;

/** The UDP checks that need a network of their own. {@link UdpTest} runs this inside one. */
final class IsolatedNetwork {
  static final String SET_UP =
      """
    ip link set lo up
    ip link add near type veth peer name far
    ip address add 10.1.0.1/24 broadcast + dev near
    ip address add 10.1.0.2/24 dev near
    ip address add fd00::1/64 dev near nodad
    ip address add fd00::2/64 dev near nodad
    ip link set near up
    ip link set far up
    """;

  /** In place of a host: {@code new InetSocketAddress(port)}. */
  private static final String PORT_ONLY = "";

  private final EventLoop loop;
  private final NetworkInterface link = NetworkInterface.getByName("near");
  private final Inbox replies = new Inbox();

  private IsolatedNetwork(EventLoop loop) throws SocketException {
    this.loop = loop;
  }

  public static void main(String[] args) throws Exception {
    try (LoopGroup loops = LoopGroup.start(1)) {
      IsolatedNetwork network = new IsolatedNetwork(loops.next());
      network.replyLeavesFromTheAddressThatWasAsked("0.0.0.0", "10.1.0.1", "10.1.0.2");
      network.replyLeavesFromTheAddressThatWasAsked("::", "10.1.0.1", "10.1.0.2");
      network.replyLeavesFromTheAddressThatWasAsked("::", "fd00::1", "fd00::2");
      network.broadcastNeedsItsOptionAndIsAnsweredFromAnOwnAddress("0.0.0.0");
      network.broadcastNeedsItsOptionAndIsAnsweredFromAnOwnAddress("::");
      network.groupIsHeardByMembersOnly("0.0.0.0", "10.1.0.1", "239.1.2.3");
      network.groupIsHeardByMembersOnly("::", "fd00::1", "ff15::123");
      network.replyLeavesFromTheAddressThatWasAsked(PORT_ONLY, "10.1.0.1", "10.1.0.2");
      network.replyLeavesFromTheAddressThatWasAsked(PORT_ONLY, "fd00::1", "fd00::2");
      network.broadcastNeedsItsOptionAndIsAnsweredFromAnOwnAddress(PORT_ONLY);
      network.groupIsHeardByMembersOnly(PORT_ONLY, "10.1.0.1", "239.1.2.4");
      network.groupIsHeardByMembersOnly(PORT_ONLY, "fd00::1", "ff15::124");
      network.portOnlySocketSendsToBroadcastAndToAnIpv4Group();
      network.sendsPastAFullBufferAreDroppedAndCounted();
    }
    System.out.println("done");
  }

  private void replyLeavesFromTheAddressThatWasAsked(String wildcard, String client, String asked)
      throws Exception {
    InetSocketAddress target = at(asked, serve(wildcard));
    client(client, UdpOptions.builder()).send(new byte[1], target);
    for (int i = 0; i < 2; i++) {
      assertThat(replies.take().sender()).isEqualTo(target);
    }
  }

  private void broadcastNeedsItsOptionAndIsAnsweredFromAnOwnAddress(String wildcard)
      throws Exception {
    InetSocketAddress everyone = at("10.1.0.255", serve(wildcard));
    client("10.1.0.1", UdpOptions.builder()).send(new byte[1], everyone);
    assertThat(replies.errors.take()).hasMessageContaining("EACCES");
    client("10.1.0.1", UdpOptions.builder().broadcast(true)).send(new byte[1], everyone);
    expectAnswersTo(everyone, "10.1.0.1");
  }

  private void groupIsHeardByMembersOnly(String wildcard, String client, String group)
      throws Exception {
    UdpSocket member = serve(wildcard);
    Inbox outsider = new Inbox();
    UdpSocket other =
        loop.bindUdp(
            at(wildcard, member), UdpOptions.builder().reuseAddress(true).build(), outsider);
    InetSocketAddress target = at(group, member);
    member.join(target.getAddress(), link);
    UdpSocket sender = client(client, UdpOptions.builder().multicastInterface(link));
    sender.send(new byte[1], target);
    assertThat(replies.take().text()).isEqualTo(target.toString());
    replies.take();

    member.leave(target.getAddress(), link);
    other.join(target.getAddress(), link);
    sender.send(new byte[2], target);
    assertThat(outsider.take().text()).hasSize(2);
    assertThat(replies.arrivals).isEmpty();
  }

  private void portOnlySocketSendsToBroadcastAndToAnIpv4Group() throws Exception {
    UdpSocket member = serve("0.0.0.0");
    member.join(at("239.1.2.5", member).getAddress(), link);
    UdpSocket sender =
        client(PORT_ONLY, UdpOptions.builder().broadcast(true).multicastInterface(link));
    for (String host : List.of("10.1.0.255", "239.1.2.5")) {
      sender.send(new byte[1], at(host, member));
      expectAnswersTo(at(host, member), "10.1.0.1");
    }
  }

  /** Datagrams for a neighbour that does not answer ARP stay in the socket's buffer. */
  private void sendsPastAFullBufferAreDroppedAndCounted() throws Exception {
    UdpSocket socket = client("10.1.0.1", UdpOptions.builder().sendBufferBytes(8192));
    FutureTask<Long> dropped = new FutureTask<>(socket::droppedSends);
    loop.execute(
        () -> {
          for (int i = 0; i < 1000; i++) {
            socket.send(new byte[1000], new InetSocketAddress("10.1.0.99", 9));
          }
          loop.immediate(dropped);
        });
    assertThat(dropped.get()).as("all but one run, which gets in whole").isBetween(936L, 999L);
    assertThat(replies.errors).isEmpty();
  }

  private void expectAnswersTo(InetSocketAddress destination, String from) throws Exception {
    for (int i = 0; i < 2; i++) {
      Inbox.Arrival answer = replies.take();
      assertThat(answer.text()).isEqualTo(destination.toString());
      assertThat(answer.sender().getHostString()).isEqualTo(from);
    }
  }

  /** Answers twice with the destination: at once, and as a later reply would. */
  private UdpSocket serve(String wildcard) throws IOException {
    return loop.bindUdp(
        at(wildcard, 0),
        UdpOptions.builder().reuseAddress(true).build(),
        datagram -> {
          byte[] text = datagram.destination().toString().getBytes(UTF_8);
          datagram.reply(text);
          datagram.socket().send(text, 0, text.length, datagram.sender(), datagram.localAddress());
        });
  }

  private UdpSocket client(String host, UdpOptions.Builder options) throws IOException {
    return loop.bindUdp(at(host, 0), options.build(), replies);
  }

  private static InetSocketAddress at(String host, UdpSocket portOf) {
    return at(host, portOf.port());
  }

  private static InetSocketAddress at(String host, int port) {
    return host.equals(PORT_ONLY) ? new InetSocketAddress(port) : new InetSocketAddress(host, port);
  }
}
