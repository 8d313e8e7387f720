package io.pollux.http.internal.hpack;

import java.util.Arrays;

/** Decodes the field blocks that one connection receives, in their order. */
public final class HpackDecoder {
  private final DynamicTable table = new DynamicTable(DynamicTable.DEFAULT_BYTES);
  private final int maxListBytes;
  private byte[] block = {};
  private int at;

  /** The limit counts as SETTINGS_MAX_HEADER_LIST_SIZE does. */
  public HpackDecoder(int maxListBytes) {
    this.maxListBytes = maxListBytes;
  }

  /** Returns how far over the limit a list is still decoded, to keep the table in step. */
  public static int toleratedBytes(int maxListBytes) {
    return (int) Math.min(2L * maxListBytes + 64 * 1024, Integer.MAX_VALUE / 4);
  }

  public FieldList decode(byte[] whole) throws BadBlock {
    block = whole;
    at = 0;
    while (at < block.length && isSizeUpdate(block[at])) {
      int bytes = readInteger(5);
      if (bytes > DynamicTable.DEFAULT_BYTES) {
        throw new BadBlock("the table is made larger than SETTINGS_HEADER_TABLE_SIZE");
      }
      table.setCapacity(bytes);
    }
    FieldList list = new FieldList(maxListBytes);
    while (at < block.length) {
      list.add(readField());
      if (list.size() > toleratedBytes(maxListBytes)) {
        throw new BadBlock("a head is far over maxHeadBytes (" + maxListBytes + ")");
      }
    }
    block = FieldList.NO_BYTES;
    return list;
  }

  private static boolean isSizeUpdate(byte first) {
    return (first & 0xe0) == 0x20;
  }

  private HeaderField readField() throws BadBlock {
    byte first = block[at];
    if (first < 0) {
      return entry(readInteger(7));
    }
    if (isSizeUpdate(first)) {
      throw new BadBlock("the table is resized after a field");
    }
    if ((first & FieldName.Indexing.YES.pattern) == 0) {
      return readLiteral(readInteger(FieldName.Indexing.NO.prefixBits), false);
    }
    HeaderField field = readLiteral(readInteger(FieldName.Indexing.YES.prefixBits), true);
    table.add(field);
    return field;
  }

  private HeaderField entry(int index) throws BadBlock {
    if (index == 0 || index > StaticTable.SIZE + table.count()) {
      throw new BadBlock("the table has no entry " + index);
    }
    return index <= StaticTable.SIZE
        ? StaticTable.get(index)
        : table.get(index - StaticTable.SIZE - 1);
  }

  private HeaderField readLiteral(int nameIndex, boolean kept) throws BadBlock {
    if (nameIndex > 0) {
      HeaderField named = entry(nameIndex);
      return readValue(named.name, named.line, named.nameLength, kept);
    }
    byte[] name = new byte[peekStringBytesMax()];
    int length = readString(name, 0);
    return readValue(StaticTable.name(name, 0, length), name, length, kept);
  }

  private HeaderField readValue(FieldName name, byte[] spelling, int nameLength, boolean kept)
      throws BadBlock {
    byte[] line = new byte[nameLength + peekStringBytesMax() + HeaderField.PUNCTUATION_BYTES];
    System.arraycopy(spelling, 0, line, 0, nameLength);
    int valueEnd = readString(line, nameLength + 2);
    return HeaderField.of(
        name, kept ? Arrays.copyOf(line, valueEnd + 2) : line, nameLength, valueEnd);
  }

  private int peekStringBytesMax() throws BadBlock {
    int start = at;
    int length = readInteger(7);
    if (length > block.length - at) {
      throw new BadBlock("a string goes past the end of its block");
    }
    at = start;
    return block[at] < 0 ? Huffman.decodedBytesMax(length) : length;
  }

  /** Returns where it ends in {@code text}. */
  private int readString(byte[] text, int offset) throws BadBlock {
    boolean coded = block[at] < 0;
    int length = readInteger(7);
    at += length;
    if (coded) {
      return Huffman.decode(block, at - length, at, text, offset);
    }
    System.arraycopy(block, at - length, text, offset, length);
    return offset + length;
  }

  private int readInteger(int prefixBits) throws BadBlock {
    int prefixMax = (1 << prefixBits) - 1;
    long value = readByte() & prefixMax;
    if (value < prefixMax) {
      return (int) value;
    }
    for (int shift = 0; shift < Integer.SIZE; shift += 7) {
      byte next = readByte();
      value += (next & 0x7fL) << shift;
      if (next >= 0 && value <= Integer.MAX_VALUE) {
        return (int) value;
      }
    }
    throw new BadBlock("an integer does not fit in 31 bits");
  }

  private byte readByte() throws BadBlock {
    if (at == block.length) {
      throw new BadBlock("a block ends in the middle of a field");
    }
    return block[at++];
  }
}
