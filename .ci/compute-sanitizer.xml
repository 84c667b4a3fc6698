<?xml version="1.0" encoding="utf-8"?>
<!-- The driver tells the number of a kernel's parameters only by refusing the first that is not there. -->
<ComputeSanitizerOutput>
  <record>
    <kind>Api</kind>
    <what>
      <api>cuFuncGetParamInfo</api>
      <error>CUDA_ERROR_INVALID_VALUE</error>
      <result>1</result>
    </what>
  </record>
</ComputeSanitizerOutput>
