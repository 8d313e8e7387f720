package io.pollux.bench.peers;

import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.handler.ssl.SslProvider;
import java.io.File;
import javax.net.ssl.SSLException;

/**
 * Netty's echo server on epoll, with TLS. Arguments: {@code JDK} or {@code OPENSSL}, and the files.
 */
public final class NettyTlsEcho {
  private NettyTlsEcho() {}

  public static void main(String[] args) throws SSLException {
    SslContext tls =
        SslContextBuilder.forServer(new File(args[1]), new File(args[2]))
            .sslProvider(SslProvider.valueOf(args[0]))
            .build();
    NettyEcho echo = new NettyEcho();
    NettyServers.serve(
        NettyServers.epoll(),
        channel -> channel.pipeline().addLast(tls.newHandler(channel.alloc()), echo));
  }
}
