accept.summary.passed: "نجح اختبار القبول. السيناريوهات الناجحة: {{.Passed}}؛ الفاشلة: {{.Failed}}؛ غير المنطبقة: {{.Skipped}}."
accept.summary.failed: "فشل اختبار القبول. السيناريوهات الناجحة: {{.Passed}}؛ الفاشلة: {{.Failed}}؛ غير المنطبقة: {{.Skipped}}."
accept.summary.nothing: "لا ينطبق أي سيناريو على هذه السياسة، فلم يُثبت اختبار القبول شيئًا."
accept.verdict.passed: ناجح
accept.verdict.failed: فاشل
accept.verdict.not_applicable: لا ينطبق

accept.scenario.burst.title: دفقة من الطلبات
accept.scenario.burst.about: يرسل المتصلون أكثر مما يُسمح لهم به، في لحظة واحدة وعند الانتقال بين نافذتين زمنيتين.
accept.scenario.isolation.title: جهة مزاحِمة
accept.scenario.isolation.about: تستنفد جهةٌ فئةً مكلفة بينما تقرأ جهة أخرى.
accept.scenario.rotation.title: بيانات اعتماد جديدة
accept.scenario.rotation.about: تغيّر جهةٌ استنفدت رصيدها بيانات اعتمادها ولغتها.
accept.scenario.outage.title: انقطاع المخزن
accept.scenario.outage.about: يتعطل مخزن العدادات أثناء وصول الطلبات، ثم يعود.
accept.scenario.lost_answer.title: استجابة مفقودة
accept.scenario.lost_answer.about: تضيع استجابة عملية، فيعيد محاولتها العميل وعامل خلفي وحلقة في التطبيق.
accept.scenario.deployments.title: بيئتا تشغيل
accept.scenario.deployments.about: تتصل الجهة نفسها ببيئتي تشغيل في وقت واحد.

accept.setup.bbolt:
  zero: لم يُشغَّل على أي مثيل، والعدادات في bbolt.
  one: شُغِّل على مثيل واحد، والعدادات في bbolt.
  two: شُغِّل على مثيلين، والعدادات في bbolt.
  few: شُغِّل على {{.Count}} مثيلات، والعدادات في bbolt.
  many: شُغِّل على {{.Count}} مثيلًا، والعدادات في bbolt.
  other: شُغِّل على {{.Count}} مثيل، والعدادات في bbolt.
accept.setup.redis:
  zero: لم يُشغَّل على أي مثيل، والعدادات في Redis.
  one: شُغِّل على مثيل واحد، والعدادات في Redis.
  two: شُغِّل على مثيلين، والعدادات في Redis.
  few: شُغِّل على {{.Count}} مثيلات، والعدادات في Redis.
  many: شُغِّل على {{.Count}} مثيلًا، والعدادات في Redis.
  other: شُغِّل على {{.Count}} مثيل، والعدادات في Redis.

accept.column.class: الفئة
accept.column.counted: ما جرى عدّه
accept.column.expected: المتوقع
accept.column.observed: المرصود
accept.broken: مخالف للوثيقة
accept.show:
  zero: لا فحوص
  one: فحص واحد
  two: فحصان
  few: "{{.Count}} فحوص"
  many: "{{.Count}} فحصًا"
  other: "{{.Count}} فحص"
accept.at_most: "{{.Most}} على الأكثر"
accept.between: من {{.Least}} إلى {{.Most}}
accept.millis: "{{.Number}} مللي ثانية"
accept.about_class: "{{.Class}}: {{.Remark}}"
accept.about_caller: "{{.Class}} ({{.Caller}}): {{.Remark}}"

accept.caller.plan: باقة {{.Name}}
accept.caller.no_plan: بلا باقة
accept.caller.override: استثناء الجهة {{.Name}}
accept.caller.anonymous: بلا بيانات اعتماد
