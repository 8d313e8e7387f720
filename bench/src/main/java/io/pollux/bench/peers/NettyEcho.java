package io.pollux.bench.peers;

import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;

/** Netty's echo server. Argument: {@code epoll} or {@code io_uring}. */
@ChannelHandler.Sharable
public final class NettyEcho extends ChannelInboundHandlerAdapter {
  public static void main(String[] args) {
    NettyEcho echo = new NettyEcho();
    NettyServers.serve(
        args[0].equals("epoll") ? NettyServers.epoll() : NettyServers.ioUring(),
        channel -> channel.pipeline().addLast(echo));
  }

  @Override
  public void channelRead(ChannelHandlerContext context, Object message) {
    var _ = context.write(message, context.voidPromise());
  }

  @Override
  public void channelReadComplete(ChannelHandlerContext context) {
    context.flush();
  }

  @Override
  public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
    var _ = context.close();
  }
}
