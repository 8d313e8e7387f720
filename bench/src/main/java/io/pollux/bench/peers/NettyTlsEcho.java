package io.pollux.bench.peers;

import io.netty.handler.ssl.SslContext;
import javax.net.ssl.SSLException;

/**
 * Netty's echo server on epoll, with TLS. Arguments: {@code JDK} or {@code OPENSSL}, and the files.
 */
public final class NettyTlsEcho {
  private NettyTlsEcho() {}

  public static void main(String[] args) throws SSLException {
    SslContext tls = NettyServers.tls(args[0], args[1], args[2]);
    NettyEcho echo = new NettyEcho();
    NettyServers.serve(
        NettyServers.epoll(),
        channel -> channel.pipeline().addLast(tls.newHandler(channel.alloc()), echo));
  }
}
