package dev.ferry.mpi;

import static java.util.Objects.requireNonNull;

import dev.ferry.NdArray;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * One end of a message, as steps that never wait: its envelope if it has one, its gate, and then
 * its body piece by piece. The ranks of a collective have agreed on sizes, and need no envelope.
 */
final class Message {
  enum Direction {
    OUT,
    IN
  }

  private enum Step {
    ENVELOPE,
    GATE,
    BODY
  }

  private final Direction direction;
  private final int peer;
  private final Object subject;
  private int tag;
  private MemorySegment body;
  private long bodyBytes;
  private Gate gate = Gate.OPEN;
  private @Nullable Envelope envelope;
  private @Nullable String mismatch;
  private @Nullable Tags lender;

  private Step step = Step.GATE;
  private long request;
  private long postedBytes;
  private volatile boolean isDone;

  /** Makes a message of bare bytes. {@code subject} is what a long wait is said to be for. */
  Message(Direction direction, int peer, int tag, MemorySegment body, Object subject) {
    this.direction = direction;
    this.peer = peer;
    this.tag = tag;
    this.body = body;
    this.subject = subject;
    bodyBytes = body.byteSize();
  }

  /**
   * Makes a message of the program's, whose {@code body} holds the elements of {@code view}. It is
   * sent only once it is being received, so that a deadlock shows at every size.
   */
  static Message of(
      Direction direction, int peer, NdArray<?> view, Envelope envelope, MemorySegment body) {
    Message message = new Message(direction, peer, Tags.ENVELOPE, body, view);
    message.envelope = envelope;
    return message;
  }

  /** Leaves the body alone until {@code opening} is open. */
  Message after(Gate opening) {
    gate = opening;
    return this;
  }

  /** Returns whether this sends an envelope, and then a body apart from it. */
  boolean needsBodyTag() {
    boolean isEnclosed =
        bodyBytes == 0 || (gate == Gate.OPEN && bodyBytes <= Envelope.MAX_ENCLOSED_BYTES);
    return direction == Direction.OUT && envelope != null && !isEnclosed;
  }

  /** Takes this message's place in the order. It may borrow one of {@code bodyTags}. */
  void begin(Transport transport, Tags bodyTags) {
    if (envelope == null) {
      return;
    }
    step = Step.ENVELOPE;
    MemorySegment head = envelope.bytes();
    if (direction == Direction.IN) {
      request = transport.receive(head, 0, Envelope.BYTES, peer, Tags.ENVELOPE);
    } else if (!needsBodyTag()) {
      envelope.write(view(), Envelope.ENCLOSED);
      MemorySegment.copy(body, 0, head, Envelope.HEADER_BYTES, bodyBytes);
      postedBytes = bodyBytes;
      int byteSize = Envelope.HEADER_BYTES + (int) bodyBytes;
      request = transport.sendSynchronously(head, 0, byteSize, peer, Tags.ENVELOPE);
    } else {
      // Bodies get ready in any order, so each has a tag of its own.
      tag = bodyTags.take();
      lender = bodyTags;
      envelope.write(view(), tag);
      request = transport.send(head, 0, Envelope.HEADER_BYTES, peer, Tags.ENVELOPE);
    }
  }

  /** Takes every step that needs no wait, and returns whether that was the last. */
  boolean advance(Transport transport) {
    while (step == Step.GATE ? gate.isOpen() : transport.isDone(request)) {
      if (step == Step.ENVELOPE) {
        step = Step.GATE;
        continue;
      }
      if (step == Step.GATE && envelope != null && direction == Direction.IN) {
        open(envelope, transport);
      }
      if (postedBytes == bodyBytes) {
        if (lender != null) {
          // The sends were synchronous, so no receive with this tag is left.
          lender.giveBack(tag);
        }
        isDone = true;
        return true;
      }
      step = Step.BODY;
      postPiece(transport);
    }
    return false;
  }

  private void open(Envelope received, Transport transport) {
    tag = received.bodyTag();
    if (!received.suits(view())) {
      mismatch =
          "Rank %s sent %s, but rank %s receives it into %s"
              .formatted(peer, received.contents(), transport.rank(), subject);
      // The body is taken and dropped, so that the sender ends and later messages keep their order.
      bodyBytes = tag == Envelope.ENCLOSED ? 0 : received.bodyBytes();
      body = Arena.ofAuto().allocate(Math.min(bodyBytes, transport.pieceBytes()));
    } else if (tag == Envelope.ENCLOSED) {
      MemorySegment.copy(received.bytes(), Envelope.HEADER_BYTES, body, 0, bodyBytes);
      postedBytes = bodyBytes;
    }
  }

  private void postPiece(Transport transport) {
    int byteSize = (int) Math.min(bodyBytes - postedBytes, transport.pieceBytes());
    if (direction == Direction.IN) {
      request = transport.receive(body, mismatch == null ? postedBytes : 0, byteSize, peer, tag);
    } else if (envelope == null) {
      request = transport.send(body, postedBytes, byteSize, peer, tag);
    } else {
      request = transport.sendSynchronously(body, postedBytes, byteSize, peer, tag);
    }
    postedBytes += byteSize;
  }

  /** Ends a message whose gate will never open. MPI has none of its bytes at that step. */
  void drop() {
    isDone = true;
  }

  boolean isDone() {
    return isDone;
  }

  boolean isIncoming() {
    return direction == Direction.IN;
  }

  /** Throws if what arrived does not suit the view. The message must be done. */
  void checkMatched() {
    if (mismatch != null) {
      throw new MpiException(mismatch);
    }
  }

  private NdArray<?> view() {
    return (NdArray<?>) requireNonNull(subject);
  }

  /** Returns what a rank that waits for this is waiting for. */
  String awaited() {
    return "for rank %s to %s %s".formatted(peer, isIncoming() ? "send" : "receive", subject);
  }
}
