# A WinForms window with a bound field, a button that asks a question, and a grid.
Add-Type -AssemblyName System.Windows.Forms
function Say($name, $value) {
    [Console]::WriteLine((@{ event = $name; value = $value } | ConvertTo-Json -Compress))
}
$form = [Windows.Forms.Form]@{ Text = 'WinForms'; Width = 500; Height = 400 }
$record = [Windows.Forms.Label]@{ Text = 'old' }
$field = [Windows.Forms.TextBox]@{ Top = 10; AccessibleName = 'Customer' }
$null = $field.DataBindings.Add('Text', $record, 'Text')
$agree = [Windows.Forms.CheckBox]@{ Top = 40; Text = 'Agree' }
$agree.Add_Click({ Say 'Agree' $agree.Checked })
$save = [Windows.Forms.Button]@{ Top = 70; Text = 'Save' }
$save.Add_Click({ Say 'Save' $record.Text })
$ask = [Windows.Forms.Button]@{ Top = 100; Text = 'Ask' }
$ask.Add_Click({ Say 'Answer' "$([Windows.Forms.MessageBox]::Show('Really?', 'Sure?', 'YesNo'))" })
$grid = [Windows.Forms.DataGridView]@{
    Top = 130; Width = 400; ColumnCount = 2; AllowUserToAddRows = $false; RowHeadersVisible = $false
}
$null = $grid.Rows.Add('Pear', '3'), $grid.Rows.Add('Plum', '4')
$form.Controls.AddRange(@($field, $agree, $save, $ask, $grid))
$null = $form.ShowDialog()
