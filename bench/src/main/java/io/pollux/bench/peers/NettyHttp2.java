package io.pollux.bench.peers;

import static java.util.Objects.requireNonNull;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelHandlerContext;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpHeaderValues;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http2.DefaultHttp2Connection;
import io.netty.handler.codec.http2.DefaultHttp2Headers;
import io.netty.handler.codec.http2.DefaultHttp2RemoteFlowController;
import io.netty.handler.codec.http2.Http2Connection;
import io.netty.handler.codec.http2.Http2ConnectionEncoder;
import io.netty.handler.codec.http2.Http2ConnectionHandler;
import io.netty.handler.codec.http2.Http2ConnectionHandlerBuilder;
import io.netty.handler.codec.http2.Http2FrameAdapter;
import io.netty.handler.codec.http2.Http2Headers;
import io.netty.handler.codec.http2.UniformStreamByteDistributor;
import io.netty.util.AsciiString;
import org.jspecify.annotations.Nullable;

/**
 * Netty's HTTP/2 server, on its frame listener, with no objects or channels for streams. Argument:
 * the length of the body.
 */
public final class NettyHttp2 extends Http2FrameAdapter {
  private static final AsciiString DATE = new AsciiString("Thu, 01 Jan 2026 00:00:00 GMT");

  private final ByteBuf body;
  private @Nullable Http2ConnectionEncoder encoder;

  private NettyHttp2(ByteBuf body) {
    this.body = body;
  }

  public static void main(String[] args) {
    ByteBuf body =
        Unpooled.unreleasableBuffer(Unpooled.directBuffer().writeZero(Integer.parseInt(args[0])));
    NettyServers.serve(
        NettyServers.epoll(),
        channel -> {
          // It is faster than the default, which keeps a tree of priorities.
          Http2Connection streams = new DefaultHttp2Connection(true);
          streams
              .remote()
              .flowController(
                  new DefaultHttp2RemoteFlowController(
                      streams, new UniformStreamByteDistributor(streams)));
          NettyHttp2 greeter = new NettyHttp2(body);
          Http2ConnectionHandler handler =
              new Http2ConnectionHandlerBuilder()
                  .connection(streams)
                  .frameListener(greeter)
                  .build();
          greeter.encoder = handler.encoder();
          channel.pipeline().addLast(handler, new NettyReplier() {});
        });
  }

  @Override
  public void onHeadersRead(
      ChannelHandlerContext context,
      int id,
      Http2Headers request,
      int dependency,
      short weight,
      boolean exclusive,
      int padding,
      boolean last) {
    Http2Headers head =
        new DefaultHttp2Headers(false)
            .status(HttpResponseStatus.OK.codeAsText())
            .add(HttpHeaderNames.DATE, DATE)
            .add(HttpHeaderNames.CONTENT_TYPE, HttpHeaderValues.TEXT_PLAIN)
            .addInt(HttpHeaderNames.CONTENT_LENGTH, body.readableBytes());
    var _ = requireNonNull(encoder).writeHeaders(context, id, head, 0, false, context.newPromise());
    var _ = encoder.writeData(context, id, body.duplicate(), 0, true, context.newPromise());
  }
}
