package io.corral.impl.origin;

import java.io.ByteArrayOutputStream;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.zip.CRC32;
import java.util.zip.DataFormatException;
import java.util.zip.Inflater;
import org.jspecify.annotations.Nullable;

/**
 * Unpacks one body in gzip (RFC 1952) or deflate, in short steps, and only if all of it is sound.
 * Netty's decoder takes a cut stream for a whole one, and the JDK's does after the first member.
 */
final class Inflation implements AutoCloseable {
  private static final int SLICE_BYTES = 16 * 1024;
  private static final int SLICES_A_STEP = 16;
  private static final int HEADER_CRC = 2;
  private static final int EXTRA = 4;
  private static final int NAME = 8;
  private static final int COMMENT = 16;
  private static final int RESERVED = 0xe0;

  private final ByteBuffer packed;
  private final boolean gzip;
  private final long limit;
  private final String limitInWords;
  private final Inflater inflater;
  private final CRC32 crc = new CRC32();
  private final byte[] slice = new byte[SLICE_BYTES];
  private final ByteArrayOutputStream unpacked = new ByteArrayOutputStream();
  private boolean inMember;

  Inflation(byte[] packed, boolean gzip, long limit, String limitInWords) {
    this.packed = ByteBuffer.wrap(packed).order(ByteOrder.LITTLE_ENDIAN);
    this.gzip = gzip;
    this.limit = limit;
    this.limitInWords = limitInWords;
    this.inflater = new Inflater(/* nowrap= */ gzip || !hasZlibHeader(packed));
  }

  /** Returns the result, or null if it takes another step. Throws if there can be none. */
  byte @Nullable [] step() {
    try {
      for (int i = 0; i < SLICES_A_STEP; i++) {
        if (inflateSlice()) {
          return unpacked.toByteArray();
        }
      }
      return null;
    } catch (BufferUnderflowException e) {
      throw new IllegalStateException(subject() + " is cut short", e);
    } catch (DataFormatException e) {
      throw new IllegalStateException(subject() + " is corrupt: " + e.getMessage(), e);
    }
  }

  /** Of what it has unpacked so far. */
  int size() {
    return unpacked.size();
  }

  @Override
  public void close() {
    inflater.end();
  }

  /** Returns whether that was the last. */
  private boolean inflateSlice() throws DataFormatException {
    if (gzip && !inMember) {
      readHeader();
    }
    ByteBuffer input = packed.slice(packed.position(), Math.min(SLICE_BYTES, packed.remaining()));
    inflater.setInput(input);
    int length = inflater.inflate(slice);
    skip(input.position());
    if ((long) unpacked.size() + length > limit) {
      throw new IllegalStateException(subject() + " holds more than " + limitInWords);
    }
    unpacked.write(slice, 0, length);
    crc.update(slice, 0, length);
    if (!inflater.finished()) {
      require(!inflater.needsDictionary(), "it needs a dictionary");
      if (length == 0 && input.position() == 0) {
        throw new BufferUnderflowException();
      }
      return false;
    }
    if (gzip) {
      readTrailer();
    } else {
      require(!packed.hasRemaining(), "it goes on after its end");
    }
    return !packed.hasRemaining();
  }

  private void readHeader() throws DataFormatException {
    require(packed.getShort() == (short) 0x8b1f && packed.get() == 8, "a header is not gzip's");
    int flags = packed.get();
    require((flags & RESERVED) == 0, "a header has unknown flags");
    skip(6);
    if ((flags & EXTRA) != 0) {
      skip(Short.toUnsignedInt(packed.getShort()));
    }
    int texts = Integer.bitCount(flags & (NAME | COMMENT));
    while (texts > 0) {
      texts -= packed.get() == 0 ? 1 : 0;
    }
    if ((flags & HEADER_CRC) != 0) {
      skip(2);
    }
    inMember = true;
  }

  private void readTrailer() throws DataFormatException {
    require(packed.getInt() == (int) crc.getValue(), "its checksum is wrong");
    require(packed.getInt() == (int) inflater.getBytesWritten(), "its length is wrong");
    crc.reset();
    inflater.reset();
    inMember = false;
  }

  private void skip(int bytes) {
    if (bytes > packed.remaining()) {
      throw new BufferUnderflowException();
    }
    packed.position(packed.position() + bytes);
  }

  /** Some servers send deflate without the wrapper that it should have (RFC 9110, 8.4.1.2). */
  private static boolean hasZlibHeader(byte[] packed) {
    return packed.length >= 2
        && (packed[0] & 0x8f) == 8
        && (packed[0] << 8 | (packed[1] & 0xff)) % 31 == 0;
  }

  private static void require(boolean sound, String otherwise) throws DataFormatException {
    if (!sound) {
      throw new DataFormatException(otherwise);
    }
  }

  private String subject() {
    return "the origin's " + (gzip ? "gzip" : "deflate") + " body";
  }
}
