package io.pollux.core.internal.sys;

import io.pollux.linux.Messages;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Linux's recvmmsg and sendmmsg. */
final class LinuxMessages implements MessageBatch {
  private final Messages messages;
  private final long base;

  LinuxMessages(int capacity, IoBuffer memory) throws IOException {
    messages = new Messages(capacity);
    base = LinuxBuffer.address(memory, 0);
  }

  @Override
  public void prepareReceive(int index, int offset, int capacity) {
    messages.prepareReceive(index, base + offset, capacity);
  }

  @Override
  public void prepareSend(
      int index, int offset, int length, byte @Nullable [] peer, byte @Nullable [] source) {
    messages.prepareSend(index, base + offset, length, peer, source);
  }

  @Override
  public void reshape(int index, int offset, int length, int segmentBytes) {
    messages.reshape(index, base + offset, length, segmentBytes);
  }

  @Override
  public int preparedOffset(int index) {
    return (int) (messages.preparedAddress(index) - base);
  }

  @Override
  public int preparedLength(int index) {
    return messages.preparedLength(index);
  }

  @Override
  public int receive(int fd) {
    return messages.receive(fd);
  }

  @Override
  public int send(int fd, int first, int count) {
    return messages.send(fd, first, count);
  }

  @Override
  public int length(int index) {
    return messages.length(index);
  }

  @Override
  public int segmentBytes(int index) {
    return messages.segmentBytes(index);
  }

  @Override
  public boolean readPeer(int index, byte[] address) {
    return messages.readPeer(index, address);
  }

  @Override
  public boolean readLocal(int index, byte[] address, boolean forReply) {
    return messages.readLocal(index, address, forReply);
  }

  @Override
  public void close() {
    messages.close();
  }
}
