package dev.ferry.benchmarks.raw;

import static dev.ferry.benchmarks.raw.RawOpenCl.check;

import dev.ferry.benchmarks.harness.Contender;
import dev.ferry.benchmarks.harness.Masks;
import dev.ferry.benchmarks.harness.Rig;
import dev.ferry.benchmarks.harness.Uploads;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.List;
import org.jocl.CL;
import org.jocl.Pointer;
import org.jocl.Sizeof;
import org.jocl.cl_command_queue;
import org.jocl.cl_event;
import org.jocl.cl_kernel;
import org.jocl.cl_mem;

/** Small work through JOCL. Uploads, which JOCL makes dear, go through bare downcalls too. */
final class OpenClCalls implements RawCalls {
  private final Rig rig;
  private final RawOpenCl raw;

  OpenClCalls(Rig rig) {
    this.rig = rig;
    raw = new RawOpenCl(rig);
  }

  @Override
  public List<Contender> uploads(Uploads uploads) {
    return List.of(joclUploads(uploads), bareUploads(uploads));
  }

  private Contender joclUploads(Uploads uploads) {
    Pointer pinned = Pointer.to(raw.pinned(uploads.source()));
    Pointer[] sources = new Pointer[uploads.count()];
    Arrays.setAll(sources, i -> pinned.withByteOffset(uploads.sourceOffset(i)));
    cl_mem target = raw.onDevice(uploads.background());
    Runnable work =
        () -> {
          for (int i = 0; i < sources.length; i++) {
            long at = uploads.targetOffset(i);
            check(
                CL.clEnqueueWriteBuffer(
                    raw.queue(), target, false, at, Uploads.BYTES, sources[i], 0, null, null));
          }
          raw.finish();
        };
    return raw.contender(sources.length, work, uploads.expected(), target);
  }

  private Contender bareUploads(Uploads uploads) {
    long pinned = raw.segment(raw.pinned(uploads.source())).address();
    cl_mem target = raw.onDevice(uploads.background());
    long queue = raw.queue().getNativePointer();
    long buffer = target.getNativePointer();
    Runnable work =
        () -> {
          for (int i = 0; i < uploads.count(); i++) {
            long source = pinned + uploads.sourceOffset(i);
            OpenClDowncall.upload(queue, source, buffer, uploads.targetOffset(i), Uploads.BYTES);
          }
          raw.finish();
        };
    return raw.contender(uploads.count(), work, uploads.expected(), target);
  }

  @Override
  public List<Contender> roundTrips(byte[] data, int trips) {
    byte[] back = new byte[data.length];
    cl_mem buffer = raw.allocate(data.length);
    Runnable work =
        () -> {
          for (int i = 0; i < trips; i++) {
            raw.upload(data, buffer);
            raw.download(buffer, back);
          }
        };
    return List.of(new Contender(trips, work, () -> Rig.expect(data, MemorySegment.ofArray(back))));
  }

  @Override
  public List<Contender> hops(byte[] data, int hops) {
    cl_mem[] ring = {raw.onDevice(data), raw.allocate(data.length), raw.allocate(data.length)};
    cl_command_queue[] queues = {raw.newQueue(), raw.queue()};
    Runnable work =
        () -> {
          cl_event[] before = null;
          for (int i = 0; i < hops; i++) {
            cl_event done = new cl_event();
            cl_mem source = ring[i % 3];
            cl_mem target = ring[(i + 1) % 3];
            int waits = Math.min(i, 1);
            check(
                CL.clEnqueueCopyBuffer(
                    queues[i % 2], source, target, 0, 0, data.length, waits, before, done));
            // OpenCL lets another queue wait for an event only once its own has been flushed.
            check(CL.clFlush(queues[i % 2]));
            if (before != null) {
              check(CL.clReleaseEvent(before[0]));
            }
            before = new cl_event[] {done};
            if (i == hops - 1) {
              check(CL.clWaitForEvents(1, before));
              check(CL.clReleaseEvent(done));
            }
          }
        };
    return List.of(raw.contender(hops, work, data, ring[2]));
  }

  @Override
  public List<Contender> launches(int items, int launches) {
    Masks masks = new Masks(rig, items);
    cl_mem y = raw.onDevice(masks.data());
    cl_kernel kernel =
        raw.compile("flip", "kernel void flip(int a, global int *y) { y[get_global_id(0)] ^= a; }");
    check(CL.clSetKernelArg(kernel, 1, Sizeof.cl_mem, Pointer.to(y)));
    int[] a = {0};
    Pointer toA = Pointer.to(a);
    long[] range = {items};
    Runnable work =
        () -> {
          for (int i = 0; i < launches; i++) {
            a[0] = masks.next();
            check(CL.clSetKernelArg(kernel, 0, Sizeof.cl_int, toA));
            check(
                CL.clEnqueueNDRangeKernel(
                    raw.queue(), kernel, 1, null, range, null, 0, null, null));
          }
          raw.finish();
        };
    return List.of(new Contender(launches, work, () -> raw.expect(masks.expected(), y)));
  }
}
