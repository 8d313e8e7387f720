package io.pollux.bench.peers;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.netty.bootstrap.Bootstrap;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.channel.epoll.EpollIoHandler;
import io.netty.channel.epoll.EpollSocketChannel;
import io.netty.channel.pool.AbstractChannelPoolHandler;
import io.netty.channel.pool.FixedChannelPool;
import io.netty.handler.codec.LineBasedFrameDecoder;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Netty's client on epoll. Like Pollux's, it gives each request a deadline. */
public final class NettyPoolClient extends SimpleChannelInboundHandler<ByteBuf> {
  private @Nullable Consumer<String> onReply;

  public static void main(String[] args) throws IOException {
    Bootstrap bootstrap =
        new Bootstrap()
            .group(new MultiThreadIoEventLoopGroup(1, EpollIoHandler.newFactory()))
            .channel(EpollSocketChannel.class)
            .option(ChannelOption.TCP_NODELAY, true)
            .remoteAddress(ClientScript.awaitBackend());
    FixedChannelPool pool =
        new FixedChannelPool(
            bootstrap,
            new AbstractChannelPoolHandler() {
              @Override
              public void channelCreated(Channel channel) {
                channel
                    .pipeline()
                    .addLast(new LineBasedFrameDecoder(1 << 20), new NettyPoolClient());
              }
            },
            ClientScript.CONNECTIONS);
    ClientScript.run(line -> request(bootstrap.config().group(), pool, line));
  }

  private static CompletableFuture<String> request(
      EventLoopGroup loop, FixedChannelPool pool, String line) {
    CompletableFuture<String> result = new CompletableFuture<>();
    var deadline =
        loop.schedule(() -> result.completeExceptionally(new TimeoutException()), 30, SECONDS);
    var acquired = pool.acquire();
    var _ =
        acquired.addListener(
            _ -> {
              Channel channel = acquired.sync().getNow();
              channel.pipeline().get(NettyPoolClient.class).onReply =
                  reply -> {
                    deadline.cancel(false);
                    var _ = pool.release(channel);
                    result.complete(reply);
                  };
              var _ =
                  channel.writeAndFlush(
                      ByteBufUtil.writeUtf8(channel.alloc(), line).writeByte('\n'),
                      channel.voidPromise());
            });
    return result;
  }

  @Override
  protected void channelRead0(ChannelHandlerContext context, ByteBuf line) {
    requireNonNull(onReply).accept(line.toString(UTF_8));
  }
}
