package io.pollux.http.internal.h1;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.pollux.core.Input;
import io.pollux.core.Output;
import io.pollux.http.internal.ForwardProxy;
import io.pollux.http.internal.ForwardProxy.Kind;
import io.pollux.http.internal.stream.ClientConnection;
import io.pollux.scheduler.internal.pool.PooledConnection;
import java.io.IOException;
import java.net.Inet4Address;
import java.net.InetAddress;
import java.net.ProtocolException;
import java.net.UnknownHostException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Asks a SOCKS proxy for a tunnel: version 4, 4a, or 5 as RFC 1928 and RFC 1929 have it. */
final class SocksDialogue implements Tunnel.Dialogue {
  private static final int CONNECT = 1;
  private static final int NO_LOGIN = 0;
  private static final int PASSWORD = 2;
  private static final int IPV4 = 1;
  private static final int NAME = 3;
  private static final int IPV6 = 4;
  private static final int NAME_BYTES_MAX = 255;
  private static final int V4_REPLY_BYTES = 8;
  private static final int V4_GRANTED = 90;

  /** An address in 0.0.0.x says that a name follows. */
  private static final int V4_NAME_FOLLOWS = 1;

  private static final List<String> V5_REPLIES =
      List.of(
          "success",
          "a general failure",
          "not allowed",
          "network unreachable",
          "host unreachable",
          "connection refused",
          "TTL expired",
          "command not supported",
          "address type not supported");

  private enum Awaited {
    LOOK_UP,
    V4_REPLY,
    METHOD,
    LOGIN,
    V5_REPLY
  }

  private final PooledConnection<ClientConnection> pooled;
  private final ForwardProxy proxy;
  private final String host;
  private final int port;
  private final boolean isVersion4;
  private Awaited awaited = Awaited.LOOK_UP;

  /** Null if the proxy is to look the host up. */
  private @Nullable InetAddress address;

  SocksDialogue(PooledConnection<ClientConnection> pooled, ProxyHop hop) {
    this.pooled = pooled;
    proxy = hop.proxy();
    host = hop.origin().hostWithoutBrackets();
    port = hop.origin().port();
    isVersion4 = proxy.kind() == Kind.SOCKS4 || proxy.kind() == Kind.SOCKS4A;
  }

  @Override
  public void begin() {
    if (host.length() > NAME_BYTES_MAX) {
      pooled.fail(new UnknownHostException("a name is too long for SOCKS: " + host));
    } else if (proxy.kind() == Kind.SOCKS4A || (proxy.kind() == Kind.SOCKS5H && !isAddress())) {
      greet();
    } else {
      var _ =
          pooled
              .pool
              .communicator
              .names
              .resolve(host, pooled.context.loop)
              .whenComplete(
                  (found, failure) -> pooled.context.post(() -> onLookedUp(found, failure)));
    }
  }

  private boolean isAddress() {
    return host.matches("\\d+(\\.\\d+){3}|.*:.*");
  }

  private void onLookedUp(@Nullable List<InetAddress> found, @Nullable Throwable failure) {
    if (!pooled.connection().isOpen()) {
      return;
    }
    address =
        found == null
            ? null
            : found.stream()
                .filter(ip -> !isVersion4 || ip instanceof Inet4Address)
                .findFirst()
                .orElse(null);
    if (address == null) {
      pooled.fail(
          failure != null
              ? failure
              : new UnknownHostException(host + " has no IPv4 address, which SOCKS 4 needs"));
    } else {
      greet();
    }
  }

  private void greet() {
    Output out = new Output();
    if (isVersion4) {
      out.writeByte(4).writeByte(CONNECT).writeShort(port);
      if (address == null) {
        out.writeInt(V4_NAME_FOLLOWS)
            .write((proxy.user() + "\0" + host + "\0").getBytes(ISO_8859_1));
      } else {
        out.write(address.getAddress()).write((proxy.user() + "\0").getBytes(ISO_8859_1));
      }
    } else if (proxy.user().isEmpty()) {
      out.writeByte(5).writeByte(1).writeByte(NO_LOGIN);
    } else {
      out.writeByte(5).writeByte(2).writeByte(NO_LOGIN).writeByte(PASSWORD);
    }
    send(out, isVersion4 ? Awaited.V4_REPLY : Awaited.METHOD);
  }

  @Override
  public boolean read(Input input) throws IOException {
    if (input.available() < 2) {
      return false;
    }
    int version = input.peekByte(0);
    int code = input.peekByte(1) & 0xff;
    // Proxies differ in the version that they give the answer to a login.
    if (awaited == Awaited.LOOK_UP
        || (awaited != Awaited.LOGIN && version != (isVersion4 ? 0 : 5))) {
      throw new ProtocolException("the proxy does not speak SOCKS " + (isVersion4 ? 4 : 5));
    }
    if (awaited == Awaited.V4_REPLY) {
      require(code == V4_GRANTED, "answered CONNECT with " + code);
      return skip(input, V4_REPLY_BYTES);
    }
    if (awaited == Awaited.V5_REPLY) {
      require(
          code == 0,
          "answered CONNECT with " + (code < V5_REPLIES.size() ? V5_REPLIES.get(code) : code));
      return input.available() > 4 && skip(input, 4 + boundAddressBytes(input) + 2);
    }
    input.skip(2);
    if (awaited == Awaited.METHOD && code == PASSWORD && !proxy.user().isEmpty()) {
      send(
          counted(counted(new Output().writeByte(1), proxy.user()), proxy.password()),
          Awaited.LOGIN);
    } else {
      require(
          code == 0,
          awaited == Awaited.LOGIN
              ? "refused the user or the password"
              : "wants a login of another kind");
      askForTunnel();
    }
    return false;
  }

  private void askForTunnel() {
    Output out = new Output().writeByte(5).writeByte(CONNECT).writeByte(0);
    if (address == null) {
      counted(out.writeByte(NAME), host);
    } else {
      out.writeByte(address instanceof Inet4Address ? IPV4 : IPV6).write(address.getAddress());
    }
    send(out.writeShort(port), Awaited.V5_REPLY);
  }

  private static int boundAddressBytes(Input reply) throws ProtocolException {
    return switch (reply.peekByte(3)) {
      case IPV4 -> 4;
      case IPV6 -> 16;
      case NAME -> 1 + (reply.peekByte(4) & 0xff);
      default ->
          throw new ProtocolException("the SOCKS proxy answered with an unknown type of address");
    };
  }

  private static boolean skip(Input input, int bytes) {
    boolean isWhole = input.available() >= bytes;
    if (isWhole) {
      input.skip(bytes);
    }
    return isWhole;
  }

  private static Output counted(Output out, String text) {
    return out.writeByte(text.length()).write(text.getBytes(ISO_8859_1));
  }

  private static void require(boolean holds, String otherwise) throws ProtocolException {
    if (!holds) {
      throw new ProtocolException("the SOCKS proxy " + otherwise);
    }
  }

  private void send(Output out, Awaited next) {
    awaited = next;
    pooled.connection().write(out);
  }
}
