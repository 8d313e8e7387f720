package io.pollux.http;

import io.pollux.http.internal.stream.BodyBuffer;
import io.pollux.http.internal.stream.BodySource;
import java.io.IOException;

/** A body that its producer writes afresh each time that it is read or sent. */
final class RepeatableBody extends Body {
  private final long length;
  private final Producer producer;

  RepeatableBody(long length, Producer producer, TextCoding coding) {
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
  BodySource source() {
    return once().source();
  }

  @Override
  BodyBuffer open() {
    return once().open();
  }

  @Override
  Body in(TextCoding other) {
    return new RepeatableBody(length, producer, other);
  }

  private Body once() {
    return writtenBy(length, producer);
  }
}
