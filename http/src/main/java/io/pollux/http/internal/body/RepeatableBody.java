package io.pollux.http.internal.body;

import io.pollux.http.internal.TextCoding;
import java.io.IOException;

/** A body that its producer writes afresh each time that it is read or sent. */
public final class RepeatableBody extends RealBody {
  private final long length;
  private final Producer producer;

  public RepeatableBody(long length, Producer producer, TextCoding coding) {
    super(coding);
    this.length = length;
    this.producer = producer;
  }

  @Override
  public long length() {
    return length;
  }

  @Override
  public byte[] bytes() throws IOException {
    return once().bytes();
  }

  @Override
  public BodySource source() {
    return once().source();
  }

  @Override
  BodyBuffer open() {
    return once().open();
  }

  @Override
  RealBody in(TextCoding other) {
    return new RepeatableBody(length, producer, other);
  }

  private RealBody once() {
    return StreamedBody.onThread(length, producer);
  }
}
