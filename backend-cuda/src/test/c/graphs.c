// Graphs. A node keeps the arguments of a call, and a launch makes those calls again, so memory that
// was freed meanwhile is found as it is for them. Nodes with no edge between them run newest first.
#include "stand_in.h"

typedef struct {
  uint64_t handle;
  Enqueue enqueue;
  void *arguments;
  size_t size, dependency_count;
  size_t *dependencies; // places in the graph's nodes
} Node;

typedef struct {
  Object object;
  size_t count;
  Node *nodes; // in an executable graph, in the order in which they run
  Point last_launch;
} Graph;

static void *copy_of(const void *bytes, size_t size) { return memcpy(zeroed(size), bytes, size); }

static Node *append(Graph *graph, Enqueue enqueue, const void *arguments, size_t size) {
  graph->nodes = realloc(graph->nodes, (graph->count + 1) * sizeof(Node));
  if (!graph->nodes) abort();
  Node *node = &graph->nodes[graph->count++];
  *node = (Node){fresh_address(1), enqueue, copy_of(arguments, size), size, 0, NULL};
  return node;
}

CUgraph new_graph(void) { return (CUgraph)((Object *)add_handle(GRAPH, sizeof(Graph)))->address; }

CUresult cuGraphCreate(CUgraph *handle, unsigned flags) {
  ENTER();
  REQUIRE(flags == 0, INVALID_VALUE, "the flags are %u", flags);
  TRY(injected_shortage());
  *handle = new_graph();
  return CUDA_SUCCESS;
}

CUresult check_is_current(CUcontext context) {
  REQUIRE((Context *)context == current_context(), INVALID_CONTEXT,
          "only nodes in the current context are modelled");
  return CUDA_SUCCESS;
}

// Returns the graph's number of nodes if it has no such node.
static size_t place_of(const Graph *graph, CUgraphNode handle) {
  for (size_t place = graph->count; place-- > 0;) {
    if (graph->nodes[place].handle == (uint64_t)handle) return place;
  }
  return graph->count;
}

CUresult add_node(NewNode where, Enqueue enqueue, const void *arguments, size_t size) {
  Graph *graph;
  TRY(find_object(GRAPH, where.graph, &graph));
  REQUIRE(where.result && (where.dependencies || !where.dependency_count), INVALID_VALUE,
          "a pointer is null");
  for (size_t d = 0; d < where.dependency_count; d++) {
    REQUIRE(place_of(graph, where.dependencies[d]) < graph->count, INVALID_VALUE,
            "%p is no node of the graph", (void *)where.dependencies[d]);
    for (size_t other = 0; other < d; other++) {
      REQUIRE(where.dependencies[other] != where.dependencies[d], INVALID_VALUE,
              "a dependency is named twice");
    }
  }
  TRY(injected_shortage());
  Node *node = append(graph, enqueue, arguments, size);
  node->dependency_count = knob.DROP_EDGES ? 0 : where.dependency_count;
  node->dependencies = zeroed((node->dependency_count + 1) * sizeof(size_t));
  for (size_t d = 0; d < node->dependency_count; d++) {
    node->dependencies[d] = place_of(graph, where.dependencies[d]);
  }
  *where.result = (CUgraphNode)node->handle;
  return CUDA_SUCCESS;
}

static bool is_ready(const Node *node, const bool *placed) {
  for (size_t d = 0; d < node->dependency_count; d++) {
    if (!placed[node->dependencies[d]]) return false;
  }
  return true;
}

CUresult cuGraphInstantiateWithFlags(CUgraphExec *result, CUgraph handle, unsigned long long flags) {
  ENTER();
  Graph *graph;
  TRY(find_object(GRAPH, handle, &graph));
  REQUIRE(flags == 0, INVALID_VALUE, "the flags %llu are not modelled", flags);
  TRY(injected_shortage());
  Graph *executable = add_handle(EXECUTABLE_GRAPH, sizeof *executable);
  bool *placed = zeroed(graph->count + 1);
  while (executable->count < graph->count) {
    size_t place = graph->count - 1;
    while (placed[place] || !is_ready(&graph->nodes[place], placed)) place--;
    placed[place] = true;
    const Node *node = &graph->nodes[place];
    append(executable, node->enqueue, node->arguments, node->size);
  }
  free(placed);
  *result = (CUgraphExec)executable->object.address;
  return CUDA_SUCCESS;
}

CUresult cuGraphLaunch(CUgraphExec handle, CUstream stream_handle) {
  RETURN_IF_IDLE();
  ENTER_TO_QUEUE();
  Graph *graph;
  Stream *stream;
  TRY(find_object(EXECUTABLE_GRAPH, handle, &graph));
  TRY(find_stream(stream_handle, &stream));
  TRY(injected_shortage());
  TRY(reserve_stacks());
  // cuda.h has each launch follow the graph's earlier ones, on any stream.
  Work *wait = new_work(NULL, 0, 0);
  wait->awaited = graph->last_launch;
  TRY(submit(stream, wait));
  for (size_t place = 0; place < graph->count; place++) {
    TRY(graph->nodes[place].enqueue(graph->nodes[place].arguments, stream_handle));
  }
  graph->last_launch = end_of(stream);
  knob.GRAPH_LAUNCHES++;
  return CUDA_SUCCESS;
}

// Launches in flight go on, since their work has arguments of its own.
CUresult destroy_graph(Kind kind, const void *handle) {
  Graph *graph;
  TRY(find_object(kind, handle, &graph));
  for (size_t place = 0; place < graph->count; place++) {
    free(graph->nodes[place].arguments);
    free(graph->nodes[place].dependencies);
  }
  free(graph->nodes);
  remove_object(&graph->object);
  return sticky_error();
}

CUresult cuGraphDestroy(CUgraph handle) {
  ENTER_TO_RELEASE();
  return destroy_graph(GRAPH, handle);
}

CUresult cuGraphExecDestroy(CUgraphExec handle) {
  ENTER_TO_RELEASE();
  return destroy_graph(EXECUTABLE_GRAPH, handle);
}
