package io.pollux.bench.peers;

import io.netty.channel.Channel;
import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.handler.codec.http.HttpObjectAggregator;
import io.netty.handler.codec.http.HttpServerCodec;
import io.netty.handler.codec.http.websocketx.TextWebSocketFrame;
import io.netty.handler.codec.http.websocketx.WebSocketServerProtocolHandler;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/**
 * {@link PolluxRoom} on Netty. It shares each payload, and flushes once for all that it has read.
 */
@ChannelHandler.Sharable
public final class NettyRoom extends SimpleChannelInboundHandler<TextWebSocketFrame> {
  /** Faster than a ChannelGroup, which makes a future for each write. */
  private final Set<Channel> room = new LinkedHashSet<>();

  /** Room for a write to each socket. */
  private static final int RING_SIZE = 16384;

  private boolean unflushed;

  private NettyRoom() {}

  public static void main(String[] args) {
    NettyRoom room = new NettyRoom();
    NettyServers.serve(
        args[0].equals("epoll") ? NettyServers.epoll() : NettyServers.ioUring(RING_SIZE),
        channel ->
            channel
                .pipeline()
                .addLast(
                    new HttpServerCodec(),
                    new HttpObjectAggregator(8192),
                    new WebSocketServerProtocolHandler("/"),
                    room));
  }

  @Override
  public void userEventTriggered(ChannelHandlerContext context, Object event) {
    if (event instanceof WebSocketServerProtocolHandler.HandshakeComplete) {
      room.add(context.channel());
    }
  }

  @Override
  @SuppressWarnings("FutureReturnValueIgnored")
  protected void channelRead0(ChannelHandlerContext context, TextWebSocketFrame message) {
    for (Channel channel : room) {
      channel.write(message.retainedDuplicate(), channel.voidPromise());
    }
    unflushed = true;
  }

  @Override
  public void channelReadComplete(ChannelHandlerContext context) {
    if (unflushed) {
      unflushed = false;
      List.copyOf(room).forEach(Channel::flush);
    }
  }

  @Override
  public void channelInactive(ChannelHandlerContext context) {
    room.remove(context.channel());
  }

  @Override
  public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
    var _ = context.close(); // the load leaves with a reset
  }
}
