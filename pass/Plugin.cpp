// Plugin.cpp: puts the steps of instrumentation in order, and in their places in LLVM's pipeline.
//
// Each step has a name, by which `opt -passes=vptrsan-NAME` runs it alone. vptrsan-mark runs all
// the steps that come before the optimiser, and vptrsan-check all that come after it.
#include "Options.h"
#include "bounds/CheckIndices.h"
#include "bounds/CheckPointerPairs.h"
#include "bounds/CheckStrings.h"
#include "bounds/GuardCookies.h"
#include "bounds/WatchContainers.h"
#include "emit/RuntimeCalls.h"
#include "emit/SanitizerInterface.h"
#include "generations/CarryGenerations.h"
#include "generations/LowerGenerations.h"
#include "generations/MarkGenerations.h"
#include "linkage/Initializers.h"
#include "linkage/SharedStructs.h"
#include "members/CallChecks.h"
#include "members/ListSymbols.h"
#include "members/LowerMarkTests.h"
#include "members/MarkDestructions.h"
#include "members/MarkPlacements.h"
#include "members/NameMembers.h"
#include "members/PruneMarks.h"
#include "memory/CheckAccesses.h"
#include "memory/GuardGlobals.h"
#include "memory/PrepareFunctions.h"
#include "objects/BypassPools.h"
#include "objects/ChooseInlineEvents.h"
#include "objects/DescribeVtables.h"
#include "objects/InlineEvents.h"
#include "objects/LowerObjectChecks.h"
#include "objects/MarkObjectUses.h"
#include "objects/MarkTypedCopies.h"
#include "objects/PruneMarkers.h"
#include "objects/ShareStackWalks.h"
#include "objects/TrackLifetimes.h"
#include "stack/DescribeFrames.h"
#include "stack/GuardStack.h"
#include "stack/TailCalls.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/Passes/PassBuilder.h"
#include VPTRSAN_PASS_PLUGIN_HEADER

namespace vptrsan {
namespace {

SmallVector<Function *> definitionsOf(Module &M) {
  SmallVector<Function *> Definitions;
  for (Function &F : M)
    if (!F.isDeclaration())
      Definitions.push_back(&F);
  return Definitions;
}

template <class Signature> struct Step {
  StringLiteral Name;
  Signature *Run;
};

template <void (*Run)(Function &, ClassInfo &)> void onEachFunction(Module &M, ClassInfo &Info) {
  for (Function *F : definitionsOf(M))
    Run(*F, Info);
}

template <void (*Run)(Function &)> void onEachFunction(Module &M, ClassInfo & /*Info*/) {
  for (Function *F : definitionsOf(M))
    Run(*F);
}

// These steps run before the optimiser, while the IR still has the shapes that clang gave it.
constexpr Step<void(Module &, ClassInfo &)> EarlySteps[] = {
    {"connect-interface", onEachFunction<connectSanitizerInterface>},
    {"prepare", onEachFunction<prepareFunction>},
    {"mark-indices", onEachFunction<markIndices>},
    {"check-strings", onEachFunction<checkStrings>},
    {"name-members", onEachFunction<nameMembers>},
    {"mark-placements", onEachFunction<markPlacements>},
    {"mark-destructions", markDestructions},
    {"mark-copies", onEachFunction<markTypedCopies>},
    {"mark-uses", onEachFunction<markObjectUses>},
    {"track-lifetimes", onEachFunction<trackLifetimes>},
    {"mark-deletions", onEachFunction<markDeletions>},
    {"keep-event-callers", onEachFunction<keepCallersOfObjectEvents>},
    {"bypass-pools", onEachFunction<bypassPools>},
    {"mark-generations", onEachFunction<markGenerations>},
    {"list-symbols", listSymbols},
    {"excuse-getters", excuseSerialGetters},
    {"guard-cookies", onEachFunction<guardCookies>},
    {"check-pointer-pairs", onEachFunction<checkPointerPairs>},
    {"watch-containers", watchContainers},
    {"announce-initializers", announceInitializers},
    {"note-structs", noteStructs},
};

// This holds what the steps after the optimiser share while they work on one function.
struct LateContext {
  Function &F;
  const TargetLibraryInfo &Library;
  std::optional<Locals> Variables = std::nullopt;

  // Runs a step that needs the function's locals. It does nothing in objects mode, or if the
  // function opts out of checks.
  void runWithLocals(void (*Run)(Function &, const Locals &)) {
    if (!isFullMode() || !isChecked(F))
      return;
    if (!Variables)
      Variables = findLocals(F);
    Run(F, *Variables);
  }
};

// These steps run on each function after the optimiser.
constexpr Step<void(LateContext &)> LateSteps[] = {
    {"mark-remaining-calls", [](LateContext &C) { markRemainingCalls(C.F); }},
    {"prune-repeats", [](LateContext &C) { pruneRepeatedMarkers(C.F); }},
    {"prune-short-marks", [](LateContext &C) { pruneShortMarks(C.F); }},
    {"choose-inline-events", [](LateContext &C) { chooseInlineEvents(C.F); }},
    {"share-stack-walks", [](LateContext &C) { shareStackWalks(C.F); }},
    {"carry-generations", [](LateContext &C) { carryGenerations(C.F); }},
    {"keep-runtime-callers", [](LateContext &C) { keepCallersOfRuntime(C.F, C.Library); }},
    {"list-frames", [](LateContext &C) { C.runWithLocals(listFunction); }},
    {"check-accesses", [](LateContext &C) { C.runWithLocals(checkAccesses); }},
    {"guard-stack", [](LateContext &C) { C.runWithLocals(guardStack); }},
    {"note-abandoned-frames", [](LateContext &C) { noteAbandonedFrames(C.F); }},
    {"lower-generations", [](LateContext &C) { lowerGenerations(C.F); }},
    {"lower-mark-tests", [](LateContext &C) { lowerMarkTests(C.F); }},
    {"lower-indices", [](LateContext &C) { lowerIndexMarkers(C.F); }},
    {"skip-settled", [](LateContext &C) { skipSettledContainers(C.F); }},
    {"lower-checks", [](LateContext &C) { lowerObjectChecks(C.F); }},
    {"inline-events", [](LateContext &C) { inlineEvents(C.F); }},
};

// These steps run once for the module, at the very end.
constexpr Step<void(Module &, TableWriter &)> TableSteps[] = {
    {"bind-eagerly", [](Module &M, TableWriter &) { bindReplacementsEagerly(M); }},
    {"guard-globals", guardGlobals},
    {"list-shared-structs", [](Module &M, TableWriter &) { listSharedStructs(M); }},
    {"describe-vtables", describeVtables},
    {"describe-static-objects", describeStaticObjects},
};

// Runs the step that is called `Only` or, if that is empty, all of them.
template <class Steps, class... Arguments>
void runSteps(const Steps &All, StringRef Only, Arguments &...Given) {
  for (const auto &Next : All)
    if (Only.empty() || Next.Name == Only)
      Next.Run(Given...);
}

template <class Steps> bool hasStep(const Steps &All, StringRef Name) {
  return any_of(All, [&](const auto &Next) { return Next.Name == Name; });
}

// Returns false if the stage has already run, as when -save-temps compiles bitcode again.
bool isFirstVisit(Module &M, StringRef Stage) {
  if (M.getNamedMetadata(Stage))
    return false;
  M.getOrInsertNamedMetadata(Stage)->addOperand(MDNode::get(M.getContext(), {}));
  return true;
}

struct MarkObjects : PassInfoMixin<MarkObjects> {
  explicit MarkObjects(StringRef Only = "") : Only(Only) {}
  static bool isRequired() { return true; }

  PreservedAnalyses run(Module &M, ModuleAnalysisManager & /*Analyses*/) const {
    const Triple Target(M.getTargetTriple());
    if (!is_contained({Triple::x86_64, Triple::aarch64}, Target.getArch()) || !Target.isOSLinux() ||
        M.getDataLayout().getPointerSize() != sizeof(uint64_t)) {
      M.getContext().emitError("vptrsan supports Linux on x86-64 and AArch64, not " + Target.str());
      return PreservedAnalyses::all();
    }
    if (!loadIgnoreLists(M.getContext()) || (Only.empty() && !isFirstVisit(M, "vptrsan.marked")))
      return PreservedAnalyses::all();
    ClassInfo Info(M);
    runSteps(EarlySteps, Only, M, Info);
    if (Only.empty())
      Info.removeTags();
    return PreservedAnalyses::none();
  }

  std::string Only;
};

struct HideAllocators : PassInfoMixin<HideAllocators> {
  static PreservedAnalyses run(Module &M, ModuleAnalysisManager & /*Analyses*/) {
    if (!isFullMode())
      return PreservedAnalyses::all();
    for_each(M, hideAllocator);
    return PreservedAnalyses::none();
  }
};

struct PruneMarkers : PassInfoMixin<PruneMarkers> {
  static PreservedAnalyses run(Function &F, FunctionAnalysisManager & /*Analyses*/) {
    bool Changed = pruneGenerationMarkers(F);
    Changed |= pruneIndexMarkers(F);
    Changed |= pruneLocalMarks(F);
    Changed |= pruneLocalMarkers(F);
    return Changed ? PreservedAnalyses::allInSet<CFGAnalyses>() : PreservedAnalyses::all();
  }
};

// This pass runs before AddressSanitizer's, which -fvptrsan-asan-compat leaves in the pipeline.
struct FinishFunctions : PassInfoMixin<FinishFunctions> {
  static bool isRequired() { return true; }

  static PreservedAnalyses run(Module &M, ModuleAnalysisManager & /*Analyses*/) {
    for_each(M, finishFunction);
    for_each(M, hideIndexComparisons);
    return PreservedAnalyses::none();
  }
};

struct EmitChecks : PassInfoMixin<EmitChecks> {
  explicit EmitChecks(bool IsOptimized, StringRef Only = "")
      : IsOptimized(IsOptimized), Only(Only) {}
  static bool isRequired() { return true; }

  PreservedAnalyses run(Module &M, ModuleAnalysisManager &Analyses) const {
    if (Only.empty() && !isFirstVisit(M, "vptrsan.checked"))
      return PreservedAnalyses::all();
    FunctionAnalysisManager &OfFunctions =
        Analyses.getResult<FunctionAnalysisManagerModuleProxy>(M).getManager();
    for (Function *F : definitionsOf(M)) {
      LateContext Context{*F, OfFunctions.getResult<TargetLibraryAnalysis>(*F)};
      runSteps(LateSteps, Only, Context);
    }
    // The memory effects were inferred before the checks were added, so link-time optimisation must
    // not rely on them.
    for (Function &F : M)
      if (!F.isDeclaration() || isRuntimeFunction(F))
        F.removeFnAttr(Attribute::Memory);
    TableWriter Tables(M);
    runSteps(TableSteps, Only, M, Tables);
    if (!hasStep(LateSteps, Only))
      Tables.finish(IsOptimized);
    return PreservedAnalyses::none();
  }

  bool IsOptimized;
  std::string Only;
};

bool parsePipeline(StringRef Name, ModulePassManager &Passes,
                   ArrayRef<PassBuilder::PipelineElement> /*Inner*/) {
  if (!Name.consume_front("vptrsan-"))
    return false;
  if (Name == "mark" || hasStep(EarlySteps, Name))
    Passes.addPass(MarkObjects(Name == "mark" ? "" : Name));
  else if (Name == "hide-allocators")
    Passes.addPass(HideAllocators());
  else if (Name == "prune")
    Passes.addPass(createModuleToFunctionPassAdaptor(PruneMarkers()));
  else if (Name == "finish")
    Passes.addPass(FinishFunctions());
  else if (Name == "check" || hasStep(LateSteps, Name) || hasStep(TableSteps, Name))
    Passes.addPass(EmitChecks(true, Name == "check" ? "" : Name));
  else
    return false;
  return true;
}

void registerPasses(PassBuilder &Builder) {
  Builder.registerPipelineParsingCallback(parsePipeline);
  Builder.registerPipelineEarlySimplificationEPCallback(
      [](ModulePassManager &Passes, auto... /*Level, Phase*/) {
        Passes.addPass(HideAllocators());
      });
  Builder.registerPeepholeEPCallback([](FunctionPassManager &Passes, OptimizationLevel /*Level*/) {
    Passes.addPass(PruneMarkers());
  });
  Builder.registerOptimizerLastEPCallback([](ModulePassManager &Passes, auto... /*Level, Phase*/) {
    Passes.addPass(FinishFunctions());
  });
  Builder.registerPipelineStartEPCallback(
      [&Builder](ModulePassManager &Passes, OptimizationLevel /*Level*/) {
        Passes.addPass(MarkObjects());
        // A callback that is registered this late runs after the coverage instrumentation. The
        // branches of the checks therefore get no coverage counters.
        Builder.registerOptimizerLastEPCallback(
            [](ModulePassManager &Last, OptimizationLevel Level, auto... /*Phase*/) {
              Last.addPass(EmitChecks(Level != OptimizationLevel::O0));
            });
      });
}

} // namespace
} // namespace vptrsan

extern "C" [[gnu::visibility("default")]] llvm::PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "VptrSanitizer", LLVM_VERSION_STRING, vptrsan::registerPasses};
}
