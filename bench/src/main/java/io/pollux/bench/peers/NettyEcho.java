package io.pollux.bench.peers;

import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelHandlerContext;

/** Netty's echo server. Argument: {@code epoll} or {@code io_uring}. */
@ChannelHandler.Sharable
public final class NettyEcho extends NettyReplier {
  public static void main(String[] args) {
    NettyEcho echo = new NettyEcho();
    NettyServers.serve(NettyServers.on(args[0]), channel -> channel.pipeline().addLast(echo));
  }

  @Override
  public void channelRead(ChannelHandlerContext context, Object message) {
    var _ = context.write(message, context.voidPromise());
  }
}
