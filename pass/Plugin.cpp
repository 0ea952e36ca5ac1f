// Plugin.cpp: puts the steps of instrumentation in order, and in their places in LLVM's pipeline.
#include "Options.h"
#include "Passes.h"
#include "cxxabi/ClassInfo.h"
#include "emit/RuntimeCalls.h"
#include "emit/Tables.h"
#include "stack/FindLocals.h"
#include "stack/TailCalls.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/Passes/PassBuilder.h"
#include VPTRSAN_PASS_PLUGIN_HEADER

namespace vptrsan {
namespace {

// Bitcode may be compiled again, as with -save-temps.
bool isFirstVisit(Module &M, StringRef Stage) {
  if (M.getNamedMetadata(Stage))
    return false;
  M.getOrInsertNamedMetadata(Stage)->addOperand(MDNode::get(M.getContext(), {}));
  return true;
}

SmallVector<Function *> definitionsOf(Module &M) {
  SmallVector<Function *> Definitions;
  for (Function &F : M)
    if (!F.isDeclaration())
      Definitions.push_back(&F);
  return Definitions;
}

struct MarkObjects : PassInfoMixin<MarkObjects> {
  static bool isRequired() { return true; }

  static PreservedAnalyses run(Module &M, ModuleAnalysisManager & /*Analyses*/) {
    const Triple Target(M.getTargetTriple());
    if (Target.getArch() != Triple::x86_64 || !Target.isOSLinux() || Target.isX32()) {
      M.getContext().emitError("vptrsan supports x86-64 Linux, not " + Target.str());
      return PreservedAnalyses::all();
    }
    if (!loadIgnoreLists(M.getContext()) || !isFirstVisit(M, "vptrsan.marked"))
      return PreservedAnalyses::all();
    ClassInfo Info(M);
    for (Function *F : definitionsOf(M)) {
      connectSanitizerInterface(*F);
      const bool IsChecked = prepareFunction(*F);
      markTypedCopies(*F, Info, IsChecked);
      markObjectUses(*F, Info, IsChecked);
      trackLifetimes(*F, Info);
      keepCallersOfObjectEvents(*F, Info);
      if (bypassesPools())
        bypassPools(*F, Info);
    }
    Info.removeTags();
    return PreservedAnalyses::none();
  }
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
    return pruneLocalMarkers(F) ? PreservedAnalyses::allInSet<CFGAnalyses>()
                                : PreservedAnalyses::all();
  }
};

// Runs ahead of AddressSanitizer's pass, which -fvptrsan-asan-compat leaves in the pipeline.
struct FinishFunctions : PassInfoMixin<FinishFunctions> {
  static bool isRequired() { return true; }

  static PreservedAnalyses run(Module &M, ModuleAnalysisManager & /*Analyses*/) {
    for_each(M, finishFunction);
    return PreservedAnalyses::none();
  }
};

struct EmitChecks : PassInfoMixin<EmitChecks> {
  explicit EmitChecks(bool IsOptimized) : IsOptimized(IsOptimized) {}
  static bool isRequired() { return true; }

  PreservedAnalyses run(Module &M, ModuleAnalysisManager &Analyses) const {
    if (!isFirstVisit(M, "vptrsan.checked"))
      return PreservedAnalyses::all();
    FunctionAnalysisManager &OfFunctions =
        Analyses.getResult<FunctionAnalysisManagerModuleProxy>(M).getManager();
    for (Function *F : definitionsOf(M)) {
      pruneRepeatedMarkers(*F);
      shareStackWalks(*F);
      const TargetLibraryInfo &Library = OfFunctions.getResult<TargetLibraryAnalysis>(*F);
      keepCallersOfRuntime(*F, Library);
      if (isFullMode() && isChecked(*F)) {
        const Locals Variables = findLocals(*F);
        listIfAllGuarded(*F, Variables);
        checkAccesses(*F, Variables);
        guardStack(*F, Variables);
      }
      if (isFullMode())
        noteAbandonedFrames(*F);
      lowerObjectChecks(*F);
    }
    // Link-time optimisation must not act on what was inferred before the checks.
    for (Function *F : definitionsOf(M))
      F->removeFnAttr(Attribute::Memory);
    bindReplacementsEagerly(M);
    TableWriter Tables(M);
    if (isFullMode())
      guardGlobals(M, Tables);
    describeVtables(M, Tables);
    describeStaticObjects(M, Tables);
    Tables.finish(IsOptimized);
    return PreservedAnalyses::none();
  }

  bool IsOptimized;
};

bool parsePipeline(StringRef Name, ModulePassManager &Passes,
                   ArrayRef<PassBuilder::PipelineElement> /*Inner*/) {
  if (Name == "vptrsan-mark")
    Passes.addPass(MarkObjects());
  else if (Name == "vptrsan-prune")
    Passes.addPass(createModuleToFunctionPassAdaptor(PruneMarkers()));
  else if (Name == "vptrsan-check")
    Passes.addPass(EmitChecks(true));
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
        // Registered this late, the checks follow coverage instrumentation, and add no edges to it.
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
