package io.pollux.bench.peers;

import io.netty.bootstrap.Bootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelOption;
import io.netty.channel.WriteBufferWaterMark;
import io.netty.channel.epoll.EpollSocketChannel;
import java.net.InetAddress;

/** Netty's TCP tunnel on epoll, which stops reading at Pollux's water marks. Argument: a port. */
public final class NettyTunnel extends ChannelInboundHandlerAdapter {
  private final Channel other;

  private NettyTunnel(Channel other) {
    this.other = other;
    other.config().setWriteBufferWaterMark(new WriteBufferWaterMark(64 * 1024, 256 * 1024));
  }

  public static void main(String[] args) {
    int port = Integer.parseInt(args[0]);
    NettyServers.serve(
        NettyServers.epoll().childOption(ChannelOption.AUTO_READ, false),
        client -> {
          var connect =
              new Bootstrap()
                  .group(client.eventLoop())
                  .channel(EpollSocketChannel.class)
                  .option(ChannelOption.TCP_NODELAY, true)
                  .handler(new NettyTunnel(client))
                  .connect(InetAddress.getLoopbackAddress(), port);
          client.pipeline().addLast(new NettyTunnel(connect.channel()));
          var _ = connect.addListener(_ -> client.config().setAutoRead(true));
        });
  }

  @Override
  public void channelRead(ChannelHandlerContext context, Object message) {
    var _ = other.write(message, other.voidPromise());
    if (!other.isWritable()) {
      other.flush();
    }
  }

  @Override
  public void channelReadComplete(ChannelHandlerContext context) {
    other.flush();
    if (!other.isWritable()) {
      context.channel().config().setAutoRead(false);
    }
  }

  @Override
  public void channelWritabilityChanged(ChannelHandlerContext context) {
    if (context.channel().isWritable()) {
      other.config().setAutoRead(true);
    }
  }

  @Override
  public void channelInactive(ChannelHandlerContext context) {
    var _ = other.close();
  }

  @Override
  public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
    var _ = context.close();
  }
}
