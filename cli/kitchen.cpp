#include "cli/kettle/tool.h"

int main(int argc, char** argv) { return samovar::cli::run_tool(samovar::cli::kitchen, argc, argv); }
